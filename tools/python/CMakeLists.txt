# The native part of the Python package. pyproject.toml turns it on, and installs into that package.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
  OUTPUT_VARIABLE pybind11_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(pybind11 REQUIRED CONFIG)

# Keywords are read by the program's table of flags.
set(flag_sources command flag_lookup flags line_layout setting_names side_files values)
list(TRANSFORM flag_sources REPLACE ".+" "../ext/\\0.cpp")
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(gpusort-python NO_EXTRAS ${sources} ${flag_sources})
set_target_properties(gpusort-python PROPERTIES OUTPUT_NAME _native)
target_include_directories(gpusort-python PRIVATE ..)
target_link_libraries(gpusort-python PRIVATE gpusort::static)
target_link_options(gpusort-python PRIVATE LINKER:--exclude-libs,ALL)
target_compile_options(gpusort-python PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
gpusort_warnings(gpusort-python)
gpusort_join_sources(gpusort-python)

if(SKBUILD)
  install(TARGETS gpusort-python LIBRARY DESTINATION lib)
  install(TARGETS gpusort-ext RUNTIME DESTINATION bin)
endif()
if(SKBUILD AND GPUSORT_NOTICES)
  install(DIRECTORY ${GPUSORT_NOTICES}/ DESTINATION notices)
endif()
if(SKBUILD AND GPUSORT_ARROW)
  # Arrow's library lies in pyarrow's folder, or else in the lib/ of a conda environment.
  set_target_properties(gpusort-arrow PROPERTIES INSTALL_RPATH_USE_LINK_PATH OFF
    INSTALL_RPATH "$ORIGIN/../../../pyarrow;$ORIGIN/../../../../..")
  install(TARGETS gpusort-arrow LIBRARY DESTINATION lib/gpusort)
endif()
