# The package `kiln`, in build/python: the Python files beside an extension module over libkiln.
if(NOT KILN_PYTHON OR KILN_SANITIZE)
  return()
endif()
# The system's own, unless Python_EXECUTABLE names another.
if(NOT Python_EXECUTABLE AND EXISTS /usr/bin/python3)
  set(Python_EXECUTABLE /usr/bin/python3)
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
set(KILN_PYTHON_PROGRAM ${Python_EXECUTABLE} CACHE INTERNAL "For the tests")

set(package ${PROJECT_BINARY_DIR}/python/kiln)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
Python_add_library(kiln_python MODULE WITH_SOABI ${sources})
kiln_group_by_folder(kiln_python)
target_link_libraries(kiln_python PRIVATE kiln::kiln pybind11::headers)
set_target_properties(kiln_python PROPERTIES OUTPUT_NAME _kiln LIBRARY_OUTPUT_DIRECTORY ${package})

file(GLOB python_files CONFIGURE_DEPENDS kiln/*.py kiln/*.pyi kiln/py.typed)
foreach(file IN LISTS python_files)
  cmake_path(GET file FILENAME name)
  configure_file(${file} ${package}/${name} COPYONLY)
endforeach()

# In a wheel, libkiln lies in the package. Under a prefix it is in the folder of libraries.
include(GNUInstallDirs)
set(KILN_PYTHON_DIR lib/python3/dist-packages CACHE STRING "Where the Python package is installed, under the prefix")
file(RELATIVE_PATH to_libraries /${KILN_PYTHON_DIR}/kiln /${CMAKE_INSTALL_LIBDIR})
set_target_properties(kiln_python PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/${to_libraries}")
install(TARGETS kiln_python DESTINATION ${KILN_PYTHON_DIR}/kiln)
install(FILES ${python_files} DESTINATION ${KILN_PYTHON_DIR}/kiln)

install(TARGETS kiln_python DESTINATION kiln COMPONENT wheel EXCLUDE_FROM_ALL)
install(FILES ${python_files} DESTINATION kiln COMPONENT wheel EXCLUDE_FROM_ALL)
install(FILES $<TARGET_FILE:kiln_library> DESTINATION kiln RENAME $<TARGET_SONAME_FILE_NAME:kiln_library>
        COMPONENT wheel EXCLUDE_FROM_ALL)
