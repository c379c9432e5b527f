# Callers that were written for 0.1, built against an installed library. tests/install/run runs it.
cmake_minimum_required(VERSION 3.25)
project(released LANGUAGES C CXX)

find_package(gpusort 0.1 REQUIRED)
enable_testing()

# The examples' own CMakeLists.txt calls this function of the main project.
function(gpusort_warnings target)
endfunction()
add_subdirectory(examples)

# These two pass by compiling and linking.
add_executable(names-cpp names.cpp)
target_link_libraries(names-cpp PRIVATE gpusort::gpusort)
add_executable(names-c names.c)
target_link_libraries(names-c PRIVATE gpusort::gpusort)
