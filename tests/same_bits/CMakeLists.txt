# For scripts/same-bits. It needs nothing but the core, so it is cheap to build for another CPU.
add_executable(core_hashes EXCLUDE_FROM_ALL core_hashes.cpp ../core/support/bakes.cpp ../core/support/specimens.cpp
                                            ../core/deformable/soft_scene.cpp)
set_target_properties(core_hashes PROPERTIES UNITY_BUILD ON)
target_compile_options(core_hashes PRIVATE -O0)
target_link_libraries(core_hashes PRIVATE kiln_core)
