find_package(GTest REQUIRED)
include(GoogleTest)

# One program for each folder: tests/core/ becomes core_tests. Tests are built unoptimised, because they compile in
# a third of the time and the work is done in the libraries.
function(kiln_add_tests folder library)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_tests ${sources})
  kiln_group_by_folder(${folder}_tests)
  target_compile_options(${folder}_tests PRIVATE -O0)
  target_link_libraries(${folder}_tests PRIVATE ${library} GTest::gtest_main GTest::gmock)
  target_compile_definitions(${folder}_tests PRIVATE KILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                     KILN_BINARY_DIR="${PROJECT_BINARY_DIR}")
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST)
endfunction()

kiln_add_tests(core kiln_core)
if(NOT KILN_CORE_ONLY)
  kiln_add_tests(io kiln_io)
  kiln_add_tests(cli kiln_io)
  add_dependencies(cli_tests kiln)
  kiln_add_tests(library kiln::kiln)
  add_test(NAME golden COMMAND kiln golden check ${PROJECT_SOURCE_DIR}/golden --threads 1)
endif()

if(TARGET kiln_python)
  file(GLOB python_tests CONFIGURE_DEPENDS python/test_*.py)
  foreach(file IN LISTS python_tests)
    cmake_path(GET file STEM name)
    add_test(NAME Python.${name} COMMAND ${KILN_PYTHON_PROGRAM} -B -m unittest ${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/python)
    set_tests_properties(Python.${name} PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  endforeach()
endif()

add_test(NAME Measuring COMMAND python3 -B -m unittest discover --start-directory ${CMAKE_CURRENT_SOURCE_DIR}/measuring)
set_tests_properties(Measuring PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts)
add_test(NAME Manual COMMAND python3 -B -m unittest discover --start-directory ${CMAKE_CURRENT_SOURCE_DIR}/manual)

# libFuzzer comes with clang, so this is built only when it is asked for, as scripts/fuzz does.
if(NOT KILN_CORE_ONLY)
  add_executable(fuzz_readers EXCLUDE_FROM_ALL fuzz/fuzz_readers.cpp io/fuzz/fuzzed_readers.cpp io/fuzz/mutations.cpp)
  target_link_libraries(fuzz_readers PRIVATE kiln_io)
  target_compile_definitions(fuzz_readers PRIVATE KILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
  if(KILN_SANITIZE MATCHES address)
    target_compile_options(kiln_io PRIVATE -fsanitize=fuzzer-no-link)
  endif()
endif()

add_executable(bond_loop_benchmark EXCLUDE_FROM_ALL benchmarks/bond_loop.cpp)
target_link_libraries(bond_loop_benchmark PRIVATE kiln_core)

# The guide's program, which is also built against the installed package. As a target here it is linted.
if(TARGET kiln::kiln)
  add_executable(bowling EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/scripts/examples/cpp/bowling.cpp)
  target_link_libraries(bowling PRIVATE kiln::kiln)
endif()
