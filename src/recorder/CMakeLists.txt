add_subdirectory(unwind)

file(GLOB sources CONFIGURE_DEPENDS *.c */*.c)
list(FILTER sources EXCLUDE REGEX "/unwind/[^/]*$")
add_library(xputrace-recorder MODULE ${sources})

file(GLOB descriptions CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/api/*/hooks.api)
foreach(description ${descriptions})
  get_filename_component(folder ${description} DIRECTORY)
  get_filename_component(api ${folder} NAME)
  string(REPLACE "-" "_" api ${api})
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${api}_hooks)
  file(GLOB parts ${folder}/*.api)
  add_custom_command(OUTPUT ${stem}.c ${stem}.h
    COMMAND generator ${folder} ${stem} DEPENDS generator ${parts})
  target_sources(xputrace-recorder PRIVATE ${stem}.c ${stem}.h)
  # Line tables are all that a reader of a stack needs, and full debug information takes long.
  set_source_files_properties(${stem}.c PROPERTIES COMPILE_OPTIONS -g1)
endforeach()

target_include_directories(xputrace-recorder SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(xputrace-recorder PRIVATE -fno-strict-aliasing -fno-plt)
target_link_libraries(xputrace-recorder PRIVATE unwind_tables ${CMAKE_DL_LIBS} pthread)
# nodelete: threads keep pointers into it. now: no lazy binding inside a traced call.
target_link_options(xputrace-recorder PRIVATE -Wl,-z,nodelete -Wl,-z,now -Wl,-z,defs -Wl,-Bsymbolic
  -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(xputrace-recorder PROPERTIES C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
