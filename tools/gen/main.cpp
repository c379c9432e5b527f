// gpusort-gen: a distribution ranks each record, a format spells it, and a sink stores it.
#include <csignal>
#include <exception>
#include <iostream>

#include "dataset.hpp"
#include "options.hpp"
#include "sink.hpp"
#include "writer.hpp"

int main(int argc, char** argv) {
  namespace gen = gpusort::gen;
  std::signal(SIGXFSZ, SIG_IGN);  // Makes a file size limit an error that can be reported.
  try {
    const auto options = gen::parse_options(argc, argv);
    if (!options) {
      std::cout << gen::help();
      return 0;
    }
    const gen::Dataset dataset(options->recipe);
    const auto sink = gen::open_sink(options->output, dataset.max_bytes());
    gen::write_dataset(dataset, *sink, options->threads);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "gpusort-gen: " << error.what() << '\n';
    return 2;
  }
}
