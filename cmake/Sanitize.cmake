# Applies GPUSORT_SANITIZE to every target.
if(GPUSORT_SANITIZE)
  add_compile_options(-fsanitize=${GPUSORT_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${GPUSORT_SANITIZE})
endif()
