enable_language(ASM)
file(GLOB sources CONFIGURE_DEPENDS *.c *.S)
add_library(xputrace-gate MODULE ${sources})
target_compile_definitions(xputrace-gate PRIVATE
  RECORDER_NAME="$<TARGET_FILE_NAME:xputrace-recorder>")
target_link_libraries(xputrace-gate PRIVATE ${CMAKE_DL_LIBS})
# A sanitizer's runtime cannot be loaded into an auditor's namespace.
target_compile_options(xputrace-gate PRIVATE -fno-sanitize=all)
target_link_options(xputrace-gate PRIVATE -fno-sanitize=all -Wl,-z,now -Wl,-z,defs)
set_target_properties(xputrace-gate PROPERTIES C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
