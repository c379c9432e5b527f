file(GLOB sources CONFIGURE_DEPENDS
  base/*.cpp keys/*.cpp io/*.cpp codec/*.cpp plan/*.cpp format/*.cpp
  run/*.cpp cpu/*.cpp pipeline/*.cpp api/*.cpp)
if(GPUSORT_HAS_CUDA)
  file(GLOB kernels CONFIGURE_DEPENDS gpu/*.cu)
  list(PREPEND sources ${kernels} gpu/driver.cpp gpu/regions.cpp gpu/runtime.cpp)
else()
  list(APPEND sources gpu/no_gpu.cpp)
endif()

add_library(gpusort STATIC ${sources})
add_library(gpusort::gpusort ALIAS gpusort)
gpusort_warnings(gpusort)
target_include_directories(gpusort PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
target_compile_features(gpusort INTERFACE cxx_std_20)
target_link_libraries(gpusort PRIVATE
  Threads::Threads PkgConfig::uring PkgConfig::xxhash PkgConfig::zstd
  PkgConfig::zlib PkgConfig::deflate)
target_include_directories(gpusort SYSTEM PRIVATE ${hwy_INCLUDE_DIRS})  # Its headers are enough.

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(gpusort PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-mpopcnt>)
endif()
if(GPUSORT_HAS_CUDA)
  # Never add --expt-relaxed-constexpr: with it, a kernel that calls the host's standard library
  # compiles without a warning to code that does nothing.
  target_compile_options(gpusort PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
  target_link_libraries(gpusort PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
endif()
