# Sets `result` to the architectures that this machine's GPUs need, which keeps the build short.
# Each GPU gets the newest one that `nvcc` supports and that is no newer than the GPU, since the
# driver compiles PTX for newer cards. A GPU that is too old for `nvcc` gets a note instead.
function(gpusort_choose_architectures nvcc result)
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE codes COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" supported "${codes}")
  list(SORT supported COMPARE NATURAL)

  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE capabilities ERROR_QUIET)
  string(REPLACE "\n" ";" capabilities "${capabilities}")
  list(FILTER capabilities INCLUDE REGEX "^[0-9]+\\.[0-9]$")
  list(REMOVE_DUPLICATES capabilities)
  if(NOT capabilities)
    set(capabilities 7.5)  # The oldest that CUDA 13 supports.
  endif()

  set(chosen "")
  foreach(capability ${capabilities})
    string(REPLACE "." "" card ${capability})
    set(best "")
    foreach(architecture ${supported})
      if(architecture LESS_EQUAL card)
        set(best ${architecture})
      endif()
    endforeach()
    if(best)
      list(APPEND chosen ${best})
    else()
      message(NOTICE "gpusort: note: this nvcc cannot compile for the GPU of compute capability "
        "${capability}, which will go unused. CUDA 12 supports 5.0 and up: install it, remove "
        "${CMAKE_BINARY_DIR}, and build again with CUDACXX set to its nvcc.")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES chosen)
  list(SORT chosen COMPARE NATURAL)
  set(${result} "${chosen}" PARENT_SCOPE)
endfunction()
