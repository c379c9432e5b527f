cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

set(settings_before "${CMAKE_BUILD_TYPE} ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_STANDARD}")

include(FetchContent)
FetchContent_Declare(gpusort GIT_REPOSITORY ${URL} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(gpusort)
include(../consumers.cmake)

if(NOT settings_before STREQUAL "${CMAKE_BUILD_TYPE} ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_STANDARD}")
  message(FATAL_ERROR "gpusort changed its parent's settings")
endif()
if(TARGET gpusort-ext)
  message(FATAL_ERROR "gpusort builds its programs unasked")
endif()
