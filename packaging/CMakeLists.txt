# `cmake --install build`, and `cpack` in build/ for a .deb.
include(GNUInstallDirs)

install(TARGETS kiln)

# The library, its headers, and the CMake package through which others find them.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/kiln)
install(TARGETS kiln_library EXPORT kiln INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/io/api/include/ TYPE INCLUDE)
install(EXPORT kiln FILE kilnConfig.cmake NAMESPACE kiln:: DESTINATION ${package_folder})
write_basic_package_version_file(kilnConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kilnConfigVersion.cmake DESTINATION ${package_folder})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/scripts/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/kiln
        PATTERN __pycache__ EXCLUDE)

install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/scenes ${PROJECT_SOURCE_DIR}/shaders DESTINATION ${CMAKE_INSTALL_DATADIR}/kiln)

install(CODE "set(kiln \"$<TARGET_FILE:kiln>\")
              set(data \"${CMAKE_INSTALL_DATADIR}\")
              set(man \"${CMAKE_INSTALL_MANDIR}\")")
install(SCRIPT install_printed.cmake)

# The Blender add-on: as a folder for headless runs, and as the zip that Blender installs.
set(blender_source ${PROJECT_SOURCE_DIR}/scripts/blender)
install(DIRECTORY ${blender_source} DESTINATION ${CMAKE_INSTALL_DATADIR}/kiln PATTERN __pycache__ EXCLUDE)
install(CODE "file(GLOB addon RELATIVE \"${blender_source}\" \"${blender_source}/kiln_blender/*.py\")
              execute_process(COMMAND \"${CMAKE_COMMAND}\" -E tar cf \"${CMAKE_CURRENT_BINARY_DIR}/kiln_blender.zip\"
                                      --format=zip \${addon}
                              WORKING_DIRECTORY \"${blender_source}\" COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kiln_blender.zip DESTINATION ${CMAKE_INSTALL_DATADIR}/kiln/blender)

# three.js is part of the program, so the package needs no libjs-three, but carries its licence.
install(FILES ${KILN_THREE_LICENCE} TYPE DOC RENAME three.js.copyright)

set(CPACK_GENERATOR DEB)
# Not kiln-usd, which needs the very OpenUSD that it was built with. Debian has none.
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} kiln Unspecified /)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "offline physics baker for rigid bodies, cloth, particles and liquids")
set(CPACK_PACKAGE_DESCRIPTION "kiln reads a JSON scene and mesh files, simulates them, and writes the motion
as USD, glTF, a lossless cache or a preview page.")
if(NOT CPACK_PACKAGE_CONTACT)
  set(CPACK_PACKAGE_CONTACT "The kiln project")
endif()
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)  # the dependencies are read from the program itself
if(TARGET kiln_python)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3, python3-numpy")
endif()
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
include(CPack)
