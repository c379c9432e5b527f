# Applies GPUSORT_SANITIZE to every target.
if(GPUSORT_SANITIZE)
  add_compile_options(-fsanitize=${GPUSORT_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${GPUSORT_SANITIZE})
endif()

# Shortens a sanitizer build of one target by compiling each folder's sources as one. Ordinary builds
# go without, so they notice a missing #include and suit ccache.
function(gpusort_join_sources target)
  if(GPUSORT_SANITIZE)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    foreach(source ${sources})
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP "all_${group}")
    endforeach()
  endif()
endfunction()
