# Applies GPUSORT_SANITIZE to every target.
if(GPUSORT_SANITIZE)
  add_compile_options(-fsanitize=${GPUSORT_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${GPUSORT_SANITIZE})
endif()

# Shortens a sanitizer build by precompiling, for one target, the usual standard headers and any
# others named. Ordinary builds go without, so they notice a missing #include and suit ccache.
function(gpusort_precompile target)
  if(GPUSORT_SANITIZE)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <array> <atomic> <charconv> <chrono> <cmath> <condition_variable> <deque>
      <functional> <future> <map> <memory> <mutex> <optional> <span> <string> <thread> <vector>
      ${ARGN})
  endif()
endfunction()
