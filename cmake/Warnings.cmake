# Turns on the project's warnings for one target.
function(gpusort_warnings target)
  set(host -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers)
  set(cuda -Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers)
  if(GPUSORT_WERROR)
    list(APPEND host -Werror)
    list(APPEND cuda -Werror=all-warnings -Xcompiler=-Werror)
  endif()
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${host}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda}>")
endfunction()
