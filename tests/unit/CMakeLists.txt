find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_LIBRARY)
  message(FATAL_ERROR "cmocka was not found. On Debian and Ubuntu, install libcmocka-dev.")
endif()
find_package(Threads REQUIRED)

# Builds NAME_test from NAME_test.c. The other arguments are its libraries.
function(add_unit_test name)
  add_executable(${name}_test ${name}_test.c)
  target_link_libraries(${name}_test PRIVATE ${CMOCKA_LIBRARY} ${ARGN})
  target_compile_definitions(${name}_test PRIVATE FIXTURES="${CMAKE_CURRENT_BINARY_DIR}/fixtures")
endfunction()

add_subdirectory(fixtures)

add_unit_test(unwind unwind_tables Threads::Threads)
target_sources(unwind_test PRIVATE ${PROJECT_SOURCE_DIR}/src/recorder/readable.c)
add_dependencies(unwind_test fixtures)

add_unit_test(symbols symbols ${CMAKE_DL_LIBS})
add_dependencies(symbols_test fixtures)

add_unit_test(demangle symbols)
add_unit_test(frame_filter symbols)
add_unit_test(region model)
add_unit_test(short_names text)
add_unit_test(text model)
add_unit_test(coverage views)
add_unit_test(number_map base)

include(sanitized.cmake)

add_unit_test(columns sanitized)
add_unit_test(atp_fuzz sanitized)
target_compile_definitions(atp_fuzz_test PRIVATE TRACES="${PROJECT_SOURCE_DIR}/tests/traces")

add_executable(segment_packer segment_packer.c)
target_link_libraries(segment_packer PRIVATE sanitized)
