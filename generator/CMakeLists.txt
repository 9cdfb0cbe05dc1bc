add_executable(generator api.c callbacks.c freed.c main.c notes.c records.c shapes.c wrappers.c)
target_link_libraries(generator schema)

add_executable(conformance conformance.c)
set_target_properties(conformance PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(conformance schema)
