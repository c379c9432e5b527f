# Enables CUDA where nvcc is found, and sets GPUSORT_HAS_CUDA.
set(GPUSORT_HAS_CUDA OFF)
if(GPUSORT_CUDA AND NOT GPUSORT_SANITIZE AND NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  find_program(GPUSORT_NVCC nvcc PATHS /usr/local/cuda/bin)
  if(GPUSORT_NVCC)
    set(CMAKE_CUDA_COMPILER ${GPUSORT_NVCC})
  endif()
endif()
if(NOT GPUSORT_CUDA OR GPUSORT_SANITIZE)
  message(STATUS "gpusort: building the CPU backend alone, as asked")
  return()
endif()
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  message(STATUS "gpusort: nvcc was not found, so this builds the CPU backend alone")
  return()
endif()

if(GPUSORT_NVCC)
  execute_process(COMMAND ${GPUSORT_NVCC} --version OUTPUT_VARIABLE banner)
  if(banner MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 LESS 12)
    message(STATUS "gpusort: nvcc is older than 12, so this builds the CPU backend alone")
    return()
  endif()
endif()

# One architecture keeps the build short: this machine's card, or else the oldest that CUDA 13
# supports, whose PTX the driver compiles for any newer card.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE capability ERROR_QUIET)
  set(architecture 75)
  if(capability MATCHES "^([0-9]+)\\.([0-9])")
    set(architecture ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${architecture} CACHE STRING "The GPU architectures to build for")
endif()

enable_language(CUDA)
# CMake before 3.25.2 does not know that nvcc has C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
find_package(CUDAToolkit 12 REQUIRED)
set(GPUSORT_HAS_CUDA ON)
message(STATUS "gpusort: building the GPU backend for architecture ${CMAKE_CUDA_ARCHITECTURES}")
