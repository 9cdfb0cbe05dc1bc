cmake_minimum_required(VERSION 3.18)
project(xputrace VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
option(XPUTRACE_STRICT "Make warnings errors" OFF)
option(XPUTRACE_TESTS "Build the unit tests, which need cmocka" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE XPUTRACE_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wa,-I${PROJECT_SOURCE_DIR})
if(XPUTRACE_STRICT)
  add_compile_options(-Werror)
endif()
include_directories(src)

find_path(UTHASH_DIRECTORY uthash.h)
find_path(BSD_DIRECTORY bsd/sys/tree.h)
find_path(JANSSON_DIRECTORY jansson.h)
find_library(JANSSON_LIBRARY jansson)
find_path(ZSTD_DIRECTORY zstd.h)
find_library(ZSTD_LIBRARY zstd)
if(NOT UTHASH_DIRECTORY OR NOT BSD_DIRECTORY OR NOT JANSSON_DIRECTORY OR NOT JANSSON_LIBRARY
   OR NOT ZSTD_DIRECTORY OR NOT ZSTD_LIBRARY)
  message(FATAL_ERROR "uthash, libbsd's tree.h, jansson or zstd was not found. On Debian and Ubuntu, "
                      "install uthash-dev, libbsd-dev, libjansson-dev and libzstd-dev.")
endif()
include_directories(SYSTEM ${UTHASH_DIRECTORY} ${BSD_DIRECTORY} ${JANSSON_DIRECTORY} ${ZSTD_DIRECTORY})

# The program and libxputrace link the same objects. Hidden symbols keep those as fast as a program's.
function(share_code name)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
endfunction()

# One static library per folder of src/, linked to the folders that it may include.
function(add_folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.c)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
  share_code(${name})
endfunction()

add_folder(base)
add_folder(text base)
add_folder(schema base)
add_subdirectory(generator)
add_subdirectory(src/recorder)
add_subdirectory(src/gate)
add_subdirectory(src/symbols)
add_folder(format schema ${ZSTD_LIBRARY})
add_folder(model format symbols text)
add_folder(rules model ${JANSSON_LIBRARY})
add_subdirectory(src/views)
add_subdirectory(src/library)

set_source_files_properties(src/rules/suppressions.c PROPERTIES
  OBJECT_DEPENDS ${PROJECT_SOURCE_DIR}/share/default-suppressions.txt)
file(GLOB embedded CONFIGURE_DEPENDS api/*/*.api)
set_source_files_properties(src/format/catalog.c PROPERTIES OBJECT_DEPENDS "${embedded}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(xputrace ${sources})
target_link_libraries(xputrace views ${ELF_LIBRARY} ${CMAKE_DL_LIBS} pthread)
add_dependencies(xputrace xputrace-recorder xputrace-gate)
# For a tree that brings its own libraries. Unlike RUNPATH, RPATH also serves theirs.
set_target_properties(xputrace PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/xputrace")
target_link_options(xputrace PRIVATE -Wl,--disable-new-dtags)

install(TARGETS xputrace DESTINATION bin)
install(TARGETS xputrace-recorder xputrace-gate DESTINATION lib/xputrace)
install(DIRECTORY share/ DESTINATION share/xputrace)
include(src/cli/commands/sycl_tools.cmake)

if(XPUTRACE_TESTS)
  add_subdirectory(tests/unit)
endif()
