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
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wa,-I${PROJECT_SOURCE_DIR})
if(XPUTRACE_STRICT)
  add_compile_options(-Werror)
endif()
include_directories(src)

# One static library per folder of src/, linked to the folders that it may include.
function(add_folder name)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.c)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_folder(base)
add_folder(schema base)
