find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_executable(kiln ${sources})
kiln_group_by_folder(kiln)

# CLI11 is large and runs once, so optimising it would only lengthen the build. It is linked last, because the linker
# keeps the first copy of each inline function that it meets.
add_library(kiln_main STATIC main.cpp)
target_compile_options(kiln_main PRIVATE -O0)
target_link_libraries(kiln_main PRIVATE kiln_io CLI11::CLI11 spdlog::spdlog)
target_link_libraries(kiln PRIVATE kiln_io kiln_main spdlog::spdlog)

set_source_files_properties(set_up.cpp PROPERTIES COMPILE_DEFINITIONS
  KILN_BUILD="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} $<CONFIG> ${CMAKE_SYSTEM_PROCESSOR}")
