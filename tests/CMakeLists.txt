find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^(faults|fuzz|install|released)/")  # Programs of their own.
add_executable(gpusort-tests ${sources})
target_include_directories(gpusort-tests PRIVATE ${PROJECT_SOURCE_DIR}/src .)
target_include_directories(gpusort-tests SYSTEM PRIVATE ${GPUSORT_DEFLATE_HEADERS})
target_link_libraries(gpusort-tests PRIVATE gpusort_cli GTest::gtest_main)
if(GPUSORT_HAS_CUDA)
  target_compile_definitions(gpusort-tests PRIVATE GPUSORT_HAS_CUDA)
  target_link_libraries(gpusort-tests PRIVATE CUDA::cudart_static)
endif()
# The tests are many and the library does their work, so compile time matters more than speed.
target_compile_options(gpusort-tests PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
gpusort_warnings(gpusort-tests)
gpusort_join_sources(gpusort-tests)

include(GoogleTest)
gtest_discover_tests(gpusort-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
add_subdirectory(faults)

# Further arguments are environment variables.
function(gpusort_script_test name script)
  add_test(NAME ${name} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set(variables GPUSORT_BUILD_DIR=${PROJECT_BINARY_DIR} GPUSORT_SANITIZE=${GPUSORT_SANITIZE} ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${variables}" SKIP_RETURN_CODE 77)
endfunction()

# A script that sorts on each backend is two tests, so that ctest shows a skipped GPU half.
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
foreach(script ${scripts})
  file(STRINGS ${script} has_gpu_half REGEX "backends\\(\\)|\\(TrialTest\\)" LIMIT_COUNT 1)
  if(has_gpu_half)
    gpusort_script_test(${script}/cpu ${script} GPUSORT_TEST_BACKEND=cpu)
    gpusort_script_test(${script}/gpu ${script} GPUSORT_TEST_BACKEND=gpu)
  else()
    gpusort_script_test(${script} ${script})
  endif()
endforeach()
