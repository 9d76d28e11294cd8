# libkiln: the public headers over the libraries that the command is made of.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kiln_library SHARED ${sources})
add_library(kiln::kiln ALIAS kiln_library)
kiln_group_by_folder(kiln_library)
set_target_properties(kiln_library PROPERTIES OUTPUT_NAME kiln EXPORT_NAME kiln VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_features(kiln_library PUBLIC cxx_std_20)
target_include_directories(kiln_library PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(kiln_library PRIVATE kiln_io)
target_link_options(kiln_library PRIVATE LINKER:--exclude-libs,ALL)
