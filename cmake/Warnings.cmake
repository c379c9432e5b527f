# Turns on the project's warnings for one target.
function(gpusort_warnings target)
  set(host -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers)
  set(cuda -Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    list(APPEND host -Wno-restrict)  # GCC 12 raises it falsely for "text" + std::string.
  endif()
  if(GPUSORT_WERROR)
    list(APPEND host -Werror)
    list(APPEND cuda -Werror=all-warnings -Xcompiler=-Werror)
  endif()
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${host}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda}>")
endfunction()
