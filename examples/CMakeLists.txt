# A project of its own, as yours would be: cmake -S examples -B out -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.18)
project(xputrace-examples LANGUAGES C)

find_package(xputrace 0.1 REQUIRED)

foreach(example collector analyzer)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} xputrace::xputrace)
endforeach()
