# kiln-usd is a project of its own, since OpenUSD brings its own oneTBB and Python, and may want a compiler of its own:
#
#   cmake -S io/kiln_usd -B build/usd -Dpxr_ROOT=/path/to/openusd && cmake --build build/usd
cmake_minimum_required(VERSION 3.22)
project(kiln_usd LANGUAGES C CXX)

option(KILN_WERROR "Treat compiler warnings as errors" OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# What OpenUSD was built with lies beside it.
list(PREPEND CMAKE_PREFIX_PATH ${pxr_ROOT})
find_package(pxr REQUIRED CONFIG)
find_package(nlohmann_json 3 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kiln-usd ${sources})
set_target_properties(kiln-usd PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 INSTALL_RPATH_USE_LINK_PATH ON)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
target_include_directories(kiln-usd PRIVATE ${root})
# OpenUSD's headers use libstdc++'s old hash tables.
target_compile_options(kiln-usd PRIVATE -O2 -ffp-contract=off -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                        -Wno-deprecated $<$<BOOL:${KILN_WERROR}>:-Werror>)
target_link_libraries(kiln-usd PRIVATE usdGeom usdShade usdSkel usdPhysics nlohmann_json::nlohmann_json)
# OpenUSD may need a newer libstdc++ than the compiler's. It then has one beside it, which is found at run time.
target_link_options(kiln-usd PRIVATE LINKER:--allow-shlib-undefined)
install(TARGETS kiln-usd)
