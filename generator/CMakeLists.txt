file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/conformance.c$")
add_executable(generator ${sources})
target_link_libraries(generator schema)

add_executable(conformance conformance.c)
set_target_properties(conformance PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(conformance schema)
