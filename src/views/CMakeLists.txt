find_program(PROTOC_C_PROGRAM protoc-c)
find_library(PROTOBUF_C_LIBRARY protobuf-c)
find_package(SQLite3)
if(NOT PROTOC_C_PROGRAM OR NOT PROTOBUF_C_LIBRARY OR NOT SQLite3_FOUND)
  message(FATAL_ERROR "protobuf-c or SQLite was not found. On Debian and Ubuntu, install "
                      "libprotobuf-c-dev, protobuf-c-compiler and libsqlite3-dev.")
endif()
find_package(ZLIB REQUIRED)

add_custom_command(OUTPUT perfetto.pb-c.c perfetto.pb-c.h
  COMMAND ${PROTOC_C_PROGRAM} --c_out=. -I${CMAKE_CURRENT_SOURCE_DIR}/export perfetto.proto
  DEPENDS export/perfetto.proto)

add_folder(views rules ${PROTOBUF_C_LIBRARY} SQLite::SQLite3 ZLIB::ZLIB pthread)
target_sources(views PRIVATE perfetto.pb-c.c)
target_include_directories(views SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB page_files CONFIGURE_DEPENDS report/page/*)
set_source_files_properties(report/page.c PROPERTIES OBJECT_DEPENDS "${page_files}")
set_source_files_properties(export/sqlite.c PROPERTIES
  OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/export/sqlite.sql)
