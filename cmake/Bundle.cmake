# Installs the shared libraries that we need, but for glibc's, into private_libdir. There our binaries
# find them by $ORIGIN, and they shadow nothing of the system's.
install(RUNTIME_DEPENDENCY_SET needed DESTINATION ${private_libdir}
  PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread)\\.so")

# A caller may have loaded an older libstdc++ than the library needs.
target_link_options(gpusort_shared PRIVATE -static-libstdc++)
set_target_properties(gpusort_shared PROPERTIES INSTALL_RPATH $ORIGIN/gpusort)
if(GPUSORT_PROGRAMS)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(gpusort-ext gpusort-gen PROPERTIES
    INSTALL_RPATH $ORIGIN/${bin_to_lib}/gpusort)
endif()
