# All but main() is a library, so that tests can run command lines without starting a process.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(gpusort_cli STATIC ${sources})
target_include_directories(gpusort_cli INTERFACE ..)
target_link_libraries(gpusort_cli PUBLIC gpusort::static PRIVATE Boost::program_options)
target_compile_definitions(gpusort_cli PRIVATE GPUSORT_VERSION="${PROJECT_VERSION}")
gpusort_warnings(gpusort_cli)
gpusort_join_sources(gpusort_cli)

add_executable(gpusort-ext main.cpp)
target_link_libraries(gpusort-ext PRIVATE gpusort_cli)
gpusort_warnings(gpusort-ext)
if(GPUSORT_STATIC_RUNTIME AND NOT GPUSORT_SANITIZE)
  target_link_options(gpusort-ext PRIVATE -static-libstdc++ -static-libgcc)
endif()

# The program writes its own manual page and completions, from its table of flags.
if(NOT CMAKE_CROSSCOMPILING)
  set(share ${PROJECT_BINARY_DIR}/share)
  add_custom_command(TARGET gpusort-ext POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E make_directory ${share}
    COMMAND gpusort-ext -o ${share}/gpusort-ext.1 --generate man
    COMMAND gpusort-ext -o ${share}/gpusort-ext.bash --generate bash
    COMMAND gpusort-ext -o ${share}/_gpusort-ext --generate zsh)
endif()
