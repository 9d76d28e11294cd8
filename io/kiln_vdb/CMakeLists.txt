# kiln-vdb.so, which the command and libkiln load when they first write a volume.
find_library(KILN_OPENVDB openvdb REQUIRED)
find_package(TBB REQUIRED)
add_library(kiln_vdb MODULE encoder.cpp)
set_target_properties(kiln_vdb PROPERTIES PREFIX "" OUTPUT_NAME kiln-vdb LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Templates keep static state that must be one with the library's. If it is hidden, openvdb::initialize crashes.
set_target_properties(kiln_vdb PROPERTIES CXX_VISIBILITY_PRESET default VISIBILITY_INLINES_HIDDEN OFF)
target_link_libraries(kiln_vdb PRIVATE ${KILN_OPENVDB} TBB::tbb Imath::Imath)
add_dependencies(kiln_io kiln_vdb)

# It lies beside libkiln, where the installed command finds it by this path.
include(GNUInstallDirs)
file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(../export/volume/vdb_file.cpp TARGET_DIRECTORY kiln_io
                            PROPERTIES COMPILE_DEFINITIONS KILN_TO_LIBRARIES="${to_libraries}")
install(TARGETS kiln_vdb DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(TARGETS kiln_vdb DESTINATION kiln COMPONENT wheel EXCLUDE_FROM_ALL)
