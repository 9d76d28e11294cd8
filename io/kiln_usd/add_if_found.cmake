# Builds kiln-usd beside kiln, wherever there is an OpenUSD to build it with.
option(KILN_USD "Build kiln-usd, which reads USD and writes binary USD, if OpenUSD is found" ON)
find_path(KILN_OPENUSD pxrConfig.cmake HINTS ${pxr_ROOT} ENV pxr_ROOT PATHS ${CMAKE_PREFIX_PATH} ${CMAKE_SYSTEM_PREFIX_PATH}
          DOC "The folder that OpenUSD is installed in")
if(NOT KILN_USD OR NOT EXISTS ${KILN_OPENUSD}/pxrConfig.cmake)
  return()
endif()

include(ExternalProject)
ExternalProject_Add(kiln_usd
  SOURCE_DIR ${CMAKE_CURRENT_LIST_DIR}
  BINARY_DIR ${PROJECT_BINARY_DIR}/usd
  CMAKE_ARGS --log-level=WARNING -Dpxr_ROOT=${KILN_OPENUSD} -Dpxr_DIR=${KILN_OPENUSD} -DKILN_WERROR=${KILN_WERROR}
             -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}
             -DCMAKE_RUNTIME_OUTPUT_DIRECTORY=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  BUILD_ALWAYS ON
  INSTALL_COMMAND "")
install(PROGRAMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/kiln-usd TYPE BIN COMPONENT usd OPTIONAL)
