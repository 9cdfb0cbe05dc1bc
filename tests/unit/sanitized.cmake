# Copies of the product under the sanitizers. They are built for speed of building, and without
# warnings or linting, which the product itself has had.
function(make_copy name)
  target_compile_options(${name} PRIVATE -O0 -g1 -w)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

# xputrace-sanitized: the program, under AddressSanitizer and UndefinedBehaviorSanitizer.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.c)
list(FILTER sources EXCLUDE REGEX "/src/(recorder|gate|library)/[^.]*\\.c$")
set(main ${PROJECT_SOURCE_DIR}/src/cli/main.c)
list(REMOVE_ITEM sources ${main})
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_library(sanitized STATIC ${sources})
make_copy(sanitized)
target_compile_options(sanitized PUBLIC ${sanitizers})
target_link_options(sanitized PUBLIC ${sanitizers})
target_include_directories(sanitized SYSTEM PRIVATE
  $<TARGET_PROPERTY:views,INCLUDE_DIRECTORIES> $<TARGET_PROPERTY:symbols,INCLUDE_DIRECTORIES>)
# Of the product's own libraries, which come later, the linker takes only the generated code.
get_target_property(libraries xputrace LINK_LIBRARIES)
target_link_libraries(sanitized PUBLIC ${libraries})
add_dependencies(sanitized views)
file(GLOB descriptions CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/api/*/*.api)
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/format/catalog.c PROPERTIES
  OBJECT_DEPENDS "${descriptions}")

add_executable(xputrace-sanitized ${main})
make_copy(xputrace-sanitized)
target_link_libraries(xputrace-sanitized PRIVATE sanitized)
set_target_properties(xputrace-sanitized PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The recorder under ThreadSanitizer. The large generated hooks of other APIs than OpenCL, which
# share nothing between threads, are the product's.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/recorder/*.c)
set(generated ${PROJECT_BINARY_DIR}/src/recorder)
set_source_files_properties(${generated}/opencl_hooks.c PROPERTIES GENERATED ON)
add_library(recorder-watched MODULE ${sources} ${generated}/opencl_hooks.c)
make_copy(recorder-watched)
add_dependencies(recorder-watched xputrace-recorder)
target_include_directories(recorder-watched PRIVATE ${generated})
target_compile_options(recorder-watched PRIVATE -fsanitize=thread)
target_link_libraries(recorder-watched PRIVATE ${CMAKE_DL_LIBS} pthread
  "$<FILTER:$<FILTER:$<TARGET_OBJECTS:xputrace-recorder>,INCLUDE,_hooks\\.c>,EXCLUDE,opencl_hooks>")
target_link_options(recorder-watched PRIVATE -fsanitize=thread
  $<TARGET_PROPERTY:xputrace-recorder,LINK_OPTIONS>)
set_target_properties(recorder-watched PROPERTIES C_VISIBILITY_PRESET hidden)
