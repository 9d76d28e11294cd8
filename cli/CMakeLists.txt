find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(kiln ${sources})
kiln_group_by_folder(kiln)
target_link_libraries(kiln PRIVATE kiln_io CLI11::CLI11 spdlog::spdlog)

# CLI11 is large and runs once, so optimising it would only lengthen the build.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

set_source_files_properties(set_up.cpp PROPERTIES COMPILE_DEFINITIONS
  KILN_BUILD="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} $<CONFIG> ${CMAKE_SYSTEM_PROCESSOR}")
