# The module that reads and writes Parquet and Arrow files.
set(GPUSORT_ARROW_ROOT "" CACHE PATH "A prefix with Arrow's C++ library, or pyarrow's folder")
if(SKBUILD AND NOT GPUSORT_ARROW_ROOT)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import os, sys, pyarrow
own = pyarrow.__path__[0]
print(own if os.path.isdir(own + '/include/parquet') else sys.prefix, end='')"
    OUTPUT_VARIABLE GPUSORT_ARROW_ROOT COMMAND_ERROR_IS_FATAL ANY)
endif()

# pyarrow has neither CMake files nor libraries without a version in their names.
function(gpusort_find_arrow_library variable name)
  file(GLOB versioned ${GPUSORT_ARROW_ROOT}/lib${name}.so.*)
  find_library(found NAMES ${name} HINTS ${GPUSORT_ARROW_ROOT}/lib NO_CACHE)
  if(versioned)
    list(GET versioned 0 found)
  elseif(NOT found)
    message(FATAL_ERROR "lib${name} is missing. Install it, or set GPUSORT_ARROW_ROOT.")
  endif()
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

find_path(arrow_headers parquet/arrow/reader.h HINTS ${GPUSORT_ARROW_ROOT}/include REQUIRED NO_CACHE)
gpusort_find_arrow_library(arrow_library arrow)
gpusort_find_arrow_library(parquet_library parquet)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gpusort-arrow MODULE ${sources})
set_target_properties(gpusort-arrow PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(gpusort-arrow PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(gpusort-arrow SYSTEM PRIVATE ${arrow_headers})
target_link_libraries(gpusort-arrow PRIVATE ${parquet_library} ${arrow_library})
# Arrow's library does the work, so compile time matters more than speed.
target_compile_options(gpusort-arrow PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
gpusort_warnings(gpusort-arrow)
gpusort_join_sources(gpusort-arrow)
