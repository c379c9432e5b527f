# CPack's settings for the .deb and the tarball. scripts/package makes both.
set(CPACK_PACKAGE_NAME gpusort-ext)
set(CPACK_PACKAGE_CONTACT "The gpusort-ext project")
set(CPACK_PACKAGE_DESCRIPTION "\
It sorts binary records, text, CSV and NumPy arrays that need not fit in memory.
This package holds the programs, and the library for C++ and C. It needs no CUDA
toolkit, and without an NVIDIA driver it sorts on the CPU.")
set(CPACK_PACKAGE_FILE_NAME gpusort-ext-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

include(CPack)
