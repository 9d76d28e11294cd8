cmake_minimum_required(VERSION 3.22)
project(kiln VERSION 0.1.0 LANGUAGES C CXX)

option(KILN_CORE_ONLY "Build only the engine, which needs no file or command-line libraries" OFF)
option(KILN_TESTS "Build the tests" ON)
option(KILN_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# A fused multiply-add rounds once where a product and a sum round twice, so contraction would tie results to the CPU.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${KILN_WERROR}>:-Werror>)
include_directories(${PROJECT_SOURCE_DIR})
find_package(PkgConfig REQUIRED)

add_subdirectory(core)
if(NOT KILN_CORE_ONLY)
  add_subdirectory(io)
  add_subdirectory(cli)
endif()
if(KILN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
