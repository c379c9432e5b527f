if(NOT DEFINED Boost_USE_STATIC_LIBS AND GPUSORT_STATIC_RUNTIME)
  set(Boost_USE_STATIC_LIBS ON)
endif()
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)

add_subdirectory(ext)
add_subdirectory(gen)
