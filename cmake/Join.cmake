# Compiles the C++ sources in each top folder of one target as one, since nearly all of the time for a
# small source goes to the standard headers.
function(gpusort_join_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GPUSORT_JOIN} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
    cmake_path(RELATIVE_PATH path)
    string(REGEX MATCH "[a-z_]+/" group ${path})
    string(REPLACE "/" "" group "${group}")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "all_${group}")
  endforeach()
endfunction()
