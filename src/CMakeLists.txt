pkg_check_modules(gpusort_needs REQUIRED IMPORTED_TARGET
  liburing libxxhash libzstd libisal liblzma liblz4)
# Not every system has a pkg-config file for these two.
find_package(BZip2 REQUIRED)
find_library(GPUSORT_DEFLATE deflate REQUIRED)
find_path(GPUSORT_DEFLATE_HEADERS libdeflate.h REQUIRED)
if(GPUSORT_HIGHWAY)
  pkg_check_modules(gpusort_hwy libhwy>=1.0)  # Its headers are enough.
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^gpu/")
if(GPUSORT_HIGHWAY AND gpusort_hwy_FOUND)
  list(REMOVE_ITEM sources cpu/no_highway.cpp)
else()
  message(STATUS "gpusort: building without Highway, so the CPU backend uses no vectors")
  list(REMOVE_ITEM sources cpu/bitonic.cpp)
endif()
if(GPUSORT_HAS_CUDA)
  file(GLOB gpu_sources CONFIGURE_DEPENDS gpu/*.cu gpu/*.cpp)
  list(FILTER gpu_sources EXCLUDE REGEX "/no_gpu\\.cpp$")
else()
  set(gpu_sources gpu/no_gpu.cpp)
endif()

# The sources are compiled once, for both libraries.
add_library(gpusort_objects OBJECT ${gpu_sources} ${sources})
set_target_properties(gpusort_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  CUDA_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(gpusort_objects PRIVATE ${PROJECT_SOURCE_DIR}/include .)
target_include_directories(gpusort_objects SYSTEM PRIVATE
  ${gpusort_hwy_INCLUDE_DIRS} ${GPUSORT_DEFLATE_HEADERS})
target_link_libraries(gpusort_objects PUBLIC
  Threads::Threads PkgConfig::gpusort_needs BZip2::BZip2 ${GPUSORT_DEFLATE} ${CMAKE_DL_LIBS})
# Where an installed program finds the module for Parquet.
include(GNUInstallDirs)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(table/table_files.cpp PROPERTIES
  COMPILE_DEFINITIONS GPUSORT_BIN_TO_LIB="${bin_to_lib}")
gpusort_warnings(gpusort_objects)
gpusort_join_sources(gpusort_objects)
# Highway includes it again for each instruction set, and leaves macros behind.
set_source_files_properties(cpu/bitonic.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# In a build without optimisation, Highway's assertions would need its library.
set_source_files_properties(cpu/bitonic.cpp PROPERTIES COMPILE_DEFINITIONS HWY_IS_DEBUG_BUILD=0)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(gpusort_objects PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-mpopcnt>)
endif()
if(GPUSORT_HAS_CUDA)
  # Never add --expt-relaxed-constexpr: with it, a kernel that calls the host's standard library
  # compiles without a warning to code that does nothing.
  target_compile_options(gpusort_objects PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;-Xfatbin=-compress-all>")
  target_link_libraries(gpusort_objects PUBLIC CUDA::cudart_static)
endif()

# Adds a library of those objects, which callers know as gpusort::<name>.
function(gpusort_library target type name)
  add_library(${target} ${type})
  add_library(gpusort::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME gpusort EXPORT_NAME ${name})
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:gpusort_objects>)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_compile_features(${target} INTERFACE cxx_std_20)
endfunction()

gpusort_library(gpusort_static STATIC static)
gpusort_library(gpusort_shared SHARED gpusort)

# Before 1.0, each minor version may break the ABI.
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(gpusort_shared PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${exports})
target_link_options(gpusort_shared PRIVATE LINKER:--version-script=${exports})
