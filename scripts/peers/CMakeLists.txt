# The programs that scripts/benchmark and scripts/accuracy run beside kiln. scripts/lib/peers.sh installs their
# libraries. Only the target `peers` builds them.
find_package(Jolt CONFIG QUIET)
pkg_check_modules(BULLET QUIET IMPORTED_TARGET bullet-float64)
if(NOT Jolt_FOUND OR NOT BULLET_FOUND)
  message(WARNING "Jolt or Bullet is missing, so there is no target `peers`. scripts/benchmark installs both.")
  return()
endif()

add_library(peer_driver STATIC driver/driver.cpp driver/peer_scene.cpp)
target_link_libraries(peer_driver PUBLIC kiln_io)

# The package holds Jolt's Distribution build, whose classes lack the members that it defines for other configurations.
get_target_property(definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
list(FILTER definitions EXCLUDE REGEX "[<>]")
set_target_properties(Jolt::Jolt PROPERTIES INTERFACE_COMPILE_DEFINITIONS "${definitions};NDEBUG")

add_executable(peer_jolt jolt/jolt.cpp)
target_compile_options(peer_jolt PRIVATE -fno-rtti) # as the library was built
target_link_libraries(peer_jolt PRIVATE peer_driver Jolt::Jolt)

add_executable(peer_bullet bullet/bullet.cpp)
target_link_libraries(peer_bullet PRIVATE peer_driver PkgConfig::BULLET)

# tests/tutorials/level runs these on the example loaders.
add_executable(check_jolt_loader jolt/check_jolt_loader.cpp)
target_compile_options(check_jolt_loader PRIVATE -fno-rtti)
target_link_libraries(check_jolt_loader PRIVATE Jolt::Jolt)
add_executable(check_bullet_loader bullet/check_bullet_loader.cpp)
target_link_libraries(check_bullet_loader PRIVATE PkgConfig::BULLET)

add_executable(inspect_bake inspect/inspect_bake.cpp)
target_link_libraries(inspect_bake PRIVATE kiln_io)

add_executable(serial_time inspect/serial_time.cpp)
target_link_libraries(serial_time PRIVATE kiln_io)

add_custom_target(peers DEPENDS peer_jolt peer_bullet inspect_bake serial_time)
