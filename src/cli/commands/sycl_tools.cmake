# Links with the names of Intel's tools, in a folder that is on no PATH until a user puts it there.
# They are relative, so the tree may be moved.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/compat ${PROJECT_BINARY_DIR}/compat-installed)
foreach(name sycl-trace sycl-sanitize)
  file(CREATE_LINK ../xputrace ${PROJECT_BINARY_DIR}/compat/${name} SYMBOLIC)
  file(CREATE_LINK ../../../bin/xputrace ${PROJECT_BINARY_DIR}/compat-installed/${name} SYMBOLIC)
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/compat-installed/ DESTINATION lib/xputrace/compat)
