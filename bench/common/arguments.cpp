#include "common/arguments.hpp"

#include <algorithm>
#include <stdexcept>

#include "common/system.hpp"
#include "gpusort/text.hpp"

namespace gpusort::bench {

Arguments::Arguments(int argc, const char* const* argv,
                     std::initializer_list<std::string_view> known) {
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    if (word == "-" || !word.starts_with('-')) {
      operands_.push_back(word);
    } else if (word == "--help") {
      values_[word] = "";
    } else if (std::ranges::find(known, word) == known.end()) {
      throw std::invalid_argument("unknown option '" + printable(word) + "'; see --help");
    } else if (++i == argc) {
      throw std::invalid_argument(word + " needs a value; see --help");
    } else {
      values_[word] = argv[i];
    }
  }
}

std::uint64_t Arguments::number(const std::string& option, std::uint64_t otherwise,
                                std::uint64_t least, std::uint64_t most) const {
  if (!has(option)) return otherwise;
  const std::uint64_t value = parse_size(text(option));
  if (value < least || value > most) {
    throw std::invalid_argument(option + " must be from " + std::to_string(least) + " to " +
                                std::to_string(most));
  }
  return value;
}

unsigned Arguments::threads() const {
  return static_cast<unsigned>(number("--parallel", usable_cpus(), 1, 1024));
}

}  // namespace gpusort::bench
