find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kiln ${sources})
target_link_libraries(kiln PRIVATE kiln_io CLI11::CLI11 spdlog::spdlog)
