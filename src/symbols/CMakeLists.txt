find_library(DW_LIBRARY dw)
find_library(ELF_LIBRARY elf)
find_path(DW_INCLUDE_DIRECTORY elfutils/libdwelf.h)
if(NOT DW_LIBRARY OR NOT ELF_LIBRARY OR NOT DW_INCLUDE_DIRECTORY)
  message(FATAL_ERROR "elfutils' libdw was not found. On Debian and Ubuntu, install libdw-dev.")
endif()

# libstdc++'s demangler gives up on names over 1,024 characters, which SYCL's templates pass.
file(GLOB llvm_directories /usr/lib/llvm-*/lib)
list(SORT llvm_directories COMPARE NATURAL ORDER DESCENDING)
find_library(CXXABI_LIBRARY libc++abi.a PATHS ${llvm_directories})
if(NOT CXXABI_LIBRARY)
  message(FATAL_ERROR "LLVM's static libc++abi.a was not found. On Debian and Ubuntu, install "
                      "libc++abi-dev; elsewhere give its path as -DCXXABI_LIBRARY=.")
endif()
find_package(Threads REQUIRED)
# For the checksum of a debug file. libdw needs it too, so it is already there.
find_package(ZLIB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(symbols STATIC ${sources})
share_code(symbols)
target_include_directories(symbols SYSTEM PRIVATE ${DW_INCLUDE_DIRECTORY})
target_link_libraries(symbols
  PUBLIC base
  PRIVATE ${DW_LIBRARY} ${ELF_LIBRARY} ${CXXABI_LIBRARY} Threads::Threads ZLIB::ZLIB)
# For the limit in demangle.c.
target_link_options(symbols PUBLIC LINKER:--wrap=realloc)
set_source_files_properties(frame_filter.c PROPERTIES
  OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/../../share/skip-frames.txt)
