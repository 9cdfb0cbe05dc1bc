# Linked into the injected library, which exports only its hooks. Whoever links this also supplies
# recorder/readable.c.
add_library(unwind_tables STATIC eh_frame.c loaded_tables.c rule_cache.c rule_program.c
  trails.c unwind.c)
set_target_properties(unwind_tables PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden)
# The walk starts in the frame of one of its own functions.
target_compile_options(unwind_tables PRIVATE -fasynchronous-unwind-tables)
target_link_libraries(unwind_tables PUBLIC ${CMAKE_DL_LIBS})
