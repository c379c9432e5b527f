# The rules for cmake --install. What they write may be moved to another prefix afterwards.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(GPUSORT_ZSH_DIR ${CMAKE_INSTALL_DATADIR}/zsh/site-functions
  CACHE STRING "Where the completions for zsh are installed")
set(private_libdir ${CMAKE_INSTALL_LIBDIR}/gpusort)  # For our copies of others' libraries.

# The libraries and their headers.
install(TARGETS gpusort_shared gpusort_static EXPORT gpusort RUNTIME_DEPENDENCY_SET needed
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/gpusort TYPE INCLUDE)
if(GPUSORT_ARROW)
  install(TARGETS gpusort-arrow LIBRARY DESTINATION ${private_libdir})
endif()

# What a caller of the static library links too. A copy of the CUDA runtime spares it the toolkit.
set(static_needs ${gpusort_needs_LIBRARIES} deflate bz2 stdc++ m pthread dl)
if(GPUSORT_HAS_CUDA)
  file(REAL_PATH ${CUDA_cudart_static_LIBRARY} cudart)
  install(FILES ${cudart} DESTINATION ${private_libdir} RENAME libgpusort_cudart.a)
  list(PREPEND static_needs gpusort_cudart rt)
  cmake_path(ABSOLUTE_PATH private_libdir BASE_DIRECTORY $<INSTALL_PREFIX> OUTPUT_VARIABLE folder)
  target_link_directories(gpusort_static INTERFACE $<INSTALL_INTERFACE:${folder}>)
endif()
target_link_libraries(gpusort_static INTERFACE "$<INSTALL_INTERFACE:${static_needs}>")

# The CMake package.
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gpusort)
install(EXPORT gpusort NAMESPACE gpusort:: DESTINATION ${package_dir} FILE gpusortTargets.cmake)
# Every release compiles the callers of earlier ones. The soname alone tells of a change in the ABI.
write_basic_package_version_file(gpusortConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/gpusortConfig.cmake ${PROJECT_BINARY_DIR}/gpusortConfigVersion.cmake
  DESTINATION ${package_dir})

# The pkg-config file.
file(RELATIVE_PATH pc_to_includedir
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN static_needs " -l" pc_static_needs)
configure_file(cmake/gpusort.pc.in gpusort.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/gpusort.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The programs, with the manual page and completions.
if(GPUSORT_PROGRAMS)
  install(TARGETS gpusort-ext gpusort-gen RUNTIME_DEPENDENCY_SET needed)
endif()
if(GPUSORT_PROGRAMS AND NOT CMAKE_CROSSCOMPILING)
  set(share ${PROJECT_BINARY_DIR}/share)
  install(FILES ${share}/gpusort-ext.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${share}/gpusort-ext.bash RENAME gpusort-ext
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${share}/_gpusort-ext DESTINATION ${GPUSORT_ZSH_DIR})
endif()

if(GPUSORT_NOTICES)
  install(DIRECTORY ${GPUSORT_NOTICES}/ DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/gpusort-ext/notices)
endif()

if(GPUSORT_BUNDLE)
  include(cmake/Bundle.cmake)
endif()
