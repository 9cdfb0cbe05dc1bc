include(CMakePackageConfigHelpers)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(library SHARED ${sources})
target_include_directories(library PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(library PRIVATE views ${CMAKE_DL_LIBS})
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# As needed, since it takes three files of the views, and none of their libraries.
target_link_options(library PRIVATE
  LINKER:--version-script=${exports},--no-undefined,--as-needed,--disable-new-dtags)
# The SONAME never changes, since the interface only grows.
set_target_properties(library PROPERTIES
  OUTPUT_NAME xputrace EXPORT_NAME xputrace SOVERSION 1 LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH "$ORIGIN/xputrace")

configure_file(xputrace.pc.in xputrace.pc @ONLY)
write_basic_package_version_file(xputrace-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS library EXPORT package DESTINATION lib)
install(EXPORT package NAMESPACE xputrace:: FILE xputrace-config.cmake
  DESTINATION lib/cmake/xputrace)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/xputrace-config-version.cmake
  DESTINATION lib/cmake/xputrace)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/xputrace.pc DESTINATION lib/pkgconfig)
install(FILES ${PROJECT_SOURCE_DIR}/include/xputrace.h DESTINATION include)
