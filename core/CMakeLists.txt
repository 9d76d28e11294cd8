find_package(TBB REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
pkg_check_modules(HWY REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(SLEEF REQUIRED IMPORTED_TARGET sleef)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(kiln_core STATIC ${sources})
kiln_group_by_folder(kiln_core)
target_compile_definitions(kiln_core PRIVATE EIGEN_DONT_VECTORIZE)
target_link_libraries(kiln_core PRIVATE TBB::tbb Eigen3::Eigen PkgConfig::HWY PkgConfig::SLEEF)

# With its generic tuning, g++ clears small structs with string instructions that take longer to start than to run.
# Tuning adds no instructions that an older CPU lacks.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(kiln_core PRIVATE -mtune=skylake)
endif()

# Files named *_lanes.cpp are compiled for CPUs that have fused instructions, which g++'s vectoriser emits even with
# contraction off.
file(GLOB_RECURSE lane_sources CONFIGURE_DEPENDS *_lanes.cpp)
set_source_files_properties(${lane_sources} PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
