cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(gpusort 0.1 REQUIRED)
include(../consumers.cmake)
