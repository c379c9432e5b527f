# Defines gpusort::gpusort, the shared library, and gpusort::static. Neither needs a CUDA toolkit.
include("${CMAKE_CURRENT_LIST_DIR}/gpusortTargets.cmake")
