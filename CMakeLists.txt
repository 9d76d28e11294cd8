cmake_minimum_required(VERSION 3.22)
project(kiln VERSION 0.1.0 LANGUAGES C CXX)

option(KILN_CORE_ONLY "Build only the engine, which needs no file or command-line libraries" OFF)
option(KILN_TESTS "Build the tests" ON)
option(KILN_UNITY "Compile each folder as one file, which is quicker from scratch" OFF)
option(KILN_PEERS "Add the target `peers`: drivers for Jolt and Bullet, to measure kiln against" OFF)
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

# Under KILN_UNITY, names in anonymous namespaces must be unique within a folder. A file that has options of its own is
# compiled alone.
function(kiln_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${KILN_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name})
  endforeach()
endfunction()

add_subdirectory(core)
if(NOT KILN_CORE_ONLY)
  add_subdirectory(io)
  add_subdirectory(cli)
  if(KILN_PEERS)
    add_subdirectory(scripts/peers EXCLUDE_FROM_ALL)
  endif()
endif()
if(KILN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
