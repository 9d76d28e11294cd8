find_package(nlohmann_json 3 REQUIRED)
find_package(assimp REQUIRED)
find_package(OpenEXR 3 REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(MINIZIP REQUIRED IMPORTED_TARGET minizip)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/io/(kiln_usd|kiln_vdb|api|python)/[^/]*$")  # targets of their own
add_library(kiln_io STATIC ${sources})
kiln_group_by_folder(kiln_io)

find_package(meshoptimizer REQUIRED)
pkg_check_modules(TINYGLTF REQUIRED IMPORTED_TARGET tinygltf)
pkg_check_modules(DRACO REQUIRED IMPORTED_TARGET draco)
# tinygltf must be linked before Draco, and so before Assimp, which links it. Debian's libdraco exports another version
# of tinygltf, whose functions would be called instead.
target_link_libraries(kiln_io PRIVATE PkgConfig::TINYGLTF PkgConfig::DRACO meshoptimizer::meshoptimizer)

target_compile_definitions(kiln_io PUBLIC KILN_VERSION="${PROJECT_VERSION}")
target_link_libraries(kiln_io PUBLIC kiln_core nlohmann_json::nlohmann_json
                              PRIVATE assimp::assimp PNG::PNG PkgConfig::GLIB PkgConfig::ZSTD PkgConfig::XXHASH)
target_link_libraries(kiln_io PRIVATE PkgConfig::STB OpenEXR::OpenEXR)
target_link_libraries(kiln_io PRIVATE ZLIB::ZLIB PUBLIC PkgConfig::MINIZIP)  # tests write archives too

include(export/preview/embed_page.cmake)
kiln_embed_preview_page(kiln_io)

file(GLOB_RECURSE core_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/*.cpp ${PROJECT_SOURCE_DIR}/core/*.h)
add_custom_command(
  OUTPUT engine_digest.cpp
  COMMAND ${CMAKE_COMMAND} -DCORE=${PROJECT_SOURCE_DIR}/core -DOUTPUT=engine_digest.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/jobs/resume/engine_digest.cmake
  DEPENDS jobs/resume/engine_digest.cmake ${core_files}
  VERBATIM)
target_sources(kiln_io PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/engine_digest.cpp)

add_subdirectory(kiln_vdb)
add_subdirectory(api)
add_subdirectory(python)
