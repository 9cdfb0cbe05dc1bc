add_subdirectory(unwind)

file(GLOB sources CONFIGURE_DEPENDS *.c opencl/*.c xpti/*.c)
add_library(xputrace-recorder MODULE ${sources})

# `place` gives the API its range of record kinds.
function(add_hooks api style place)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${api}_hooks)
  set(folder ${PROJECT_SOURCE_DIR}/api/${api})
  add_custom_command(OUTPUT ${stem}.c ${stem}.h
    COMMAND generator ${style} ${place} ${folder} ${stem}
    DEPENDS generator ${folder}/interface.api ${folder}/shapes.api ${folder}/meaning.api)
  target_sources(xputrace-recorder PRIVATE ${stem}.c ${stem}.h)
  # Line tables are all that a reader of a stack needs, and full debug information takes long.
  set_source_files_properties(${stem}.c PROPERTIES COMPILE_OPTIONS -g1)
endfunction()

add_hooks(opencl wrappers 0)
add_hooks(ur callbacks 1)
add_hooks(sycl notes 2)

target_include_directories(xputrace-recorder SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(xputrace-recorder PRIVATE -fno-strict-aliasing -fno-plt)
target_link_libraries(xputrace-recorder PRIVATE unwind_tables ${CMAKE_DL_LIBS} pthread)
# nodelete: threads keep pointers into it. now: no lazy binding inside a traced call.
target_link_options(xputrace-recorder PRIVATE -Wl,-z,nodelete -Wl,-z,now -Wl,-z,defs -Wl,-Bsymbolic
  -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(xputrace-recorder PROPERTIES C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
