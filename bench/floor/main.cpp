// gpusort-floor: the least time that the storage allows for sorting a file in one pass.
#include <sys/stat.h>

#include <exception>
#include <iostream>
#include <stdexcept>

#include "common/arguments.hpp"
#include "common/system.hpp"
#include "floor/timing.hpp"
#include "gpusort/text.hpp"

namespace gpusort::bench {
namespace {

constexpr std::string_view kHelp = R"(Usage: gpusort-floor [OPTION]... FILE FOLDER
Print, as JSON, the floor for sorting FILE into FOLDER: the time to read FILE from a cold cache,
plus the time to write and sync a new file of that size in FOLDER, each alone and by its fastest
method. Every method is tried on a slice, and the winner is timed at full size.

  --slice SIZE   bytes in each trial (default: 512M)
  --parallel N   threads (default: one for each usable CPU)
)";

std::uint64_t size_of(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) fail(path);
  if (!S_ISREG(status.st_mode) || status.st_size == 0) {
    throw std::invalid_argument(printable(path) + ": not a regular file with data in it");
  }
  return status.st_size;
}

std::ostream& operator<<(std::ostream& out, const Timing& timing) {
  return out << R"({"method": )" << json_string(timing.method.name()) << R"(, "seconds": )"
             << timing.seconds << R"(, "gb_per_second": )" << timing.rate() / 1e9 << '}';
}

std::ostream& operator<<(std::ostream& out, const Failure& failure) {
  return out << R"({"method": )" << json_string(failure.method.name()) << R"(, "error": )"
             << json_string(failure.cause) << '}';
}

std::ostream& operator<<(std::ostream& out, const Contest& contest) {
  out << "{\n    \"best\": " << contest.best << ",\n    \"trials\": [";
  const char* separator = "\n      ";
  for (const Timing& trial : contest.trials) {
    out << separator << trial;
    separator = ",\n      ";
  }
  for (const Failure& failure : contest.failures) out << separator << failure;
  return out << "\n    ]\n  }";
}

void run(const Arguments& arguments) {
  if (arguments.has("--help")) {
    std::cout << kHelp;
    return;
  }
  const auto& paths = arguments.operands();
  if (paths.size() != 2) throw std::invalid_argument("give a file and a folder; see --help");
  const std::uint64_t slice = arguments.number("--slice", 512 << 20, 1, UINT64_MAX);
  const std::uint64_t size = size_of(paths[0]);
  const unsigned threads = arguments.threads();
  const Contest read = hold_contest({Direction::kRead, paths[0], size}, slice, threads);
  const Contest write = hold_contest({Direction::kWrite, paths[1], size}, slice, threads);
  std::cout << "{\n  \"bytes\": " << size
            << ",\n  \"seconds\": " << read.best.seconds + write.best.seconds
            << ",\n  \"read\": " << read << ",\n  \"write\": " << write << "\n}\n";
}

}  // namespace
}  // namespace gpusort::bench

int main(int argc, char** argv) {
  try {
    gpusort::bench::run({argc, argv, {"--slice", "--parallel"}});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "gpusort-floor: " << error.what() << '\n';
    return 2;
  }
}
