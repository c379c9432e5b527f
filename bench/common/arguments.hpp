// The command line of a benchmark program.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gpusort::bench {

/// Options of the form `--name VALUE`, `--help`, and operands.
class Arguments {
 public:
  /// Throws std::invalid_argument for an option that is not in `known` or has no value.
  Arguments(int argc, const char* const* argv, std::initializer_list<std::string_view> known);

  [[nodiscard]] bool has(const std::string& option) const { return values_.contains(option); }

  /// Returns the value of an option that was given.
  [[nodiscard]] const std::string& text(const std::string& option) const {
    return values_.at(option);
  }

  /// Returns an option's value as a count or a size. Throws unless it is from `least` to `most`.
  [[nodiscard]] std::uint64_t number(const std::string& option, std::uint64_t otherwise,
                                     std::uint64_t least, std::uint64_t most) const;

  /// Returns the value of `--parallel`, which is by default the number of usable CPUs.
  [[nodiscard]] unsigned threads() const;

  [[nodiscard]] const std::vector<std::string>& operands() const { return operands_; }

 private:
  std::map<std::string, std::string> values_;
  std::vector<std::string> operands_;
};

}  // namespace gpusort::bench
