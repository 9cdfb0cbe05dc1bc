file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(manual ${sources})
target_link_libraries(manual cli)

# Makes NAME from NAME.in, and installs it as `path`.
function(add_manual name path)
  add_custom_command(OUTPUT ${name}
    COMMAND manual ${CMAKE_CURRENT_SOURCE_DIR}/${name}.in ${name} DEPENDS manual ${name}.in)
  add_custom_target(make-${name} ALL DEPENDS ${name})
  get_filename_component(folder ${path} DIRECTORY)
  get_filename_component(file ${path} NAME)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${folder} RENAME ${file})
endfunction()

add_manual(xputrace.1 share/man/man1/xputrace.1)
add_manual(xputrace.bash share/bash-completion/completions/xputrace)
add_manual(_xputrace share/zsh/site-functions/_xputrace)
