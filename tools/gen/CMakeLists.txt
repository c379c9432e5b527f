add_executable(gpusort-gen
  binary_formats.cpp
  dataset.cpp
  distribution.cpp
  genome_formats.cpp
  main.cpp
  options.cpp
  sink.cpp
  text_formats.cpp
  writer.cpp)
target_link_libraries(gpusort-gen PRIVATE gpusort::static Boost::program_options Threads::Threads)
gpusort_warnings(gpusort-gen)
gpusort_join_sources(gpusort-gen)
