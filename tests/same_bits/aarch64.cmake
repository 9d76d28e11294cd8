# A toolchain for the core on aarch64. KILN_ARM_LIBRARIES is a folder into which Debian's arm64 packages of oneTBB,
# Highway and SLEEF were unpacked; Eigen is only headers, so the host's serves.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_CXX_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES KILN_ARM_LIBRARIES)

set(libraries ${KILN_ARM_LIBRARIES}/usr/lib/aarch64-linux-gnu)
set(TBB_DIR ${libraries}/cmake/TBB)
set(ENV{PKG_CONFIG_LIBDIR} ${libraries}/pkgconfig)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${KILN_ARM_LIBRARIES})
set(CMAKE_CXX_FLAGS_INIT "-isystem ${KILN_ARM_LIBRARIES}/usr/include/aarch64-linux-gnu")
