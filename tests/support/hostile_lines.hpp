// Random command lines of GNU sort, and inputs that are hard on them.
#pragma once

#include <string>
#include <vector>

#include "support/support.hpp"

namespace gpusort::test {

/// Draws flags, then lines to go with them. It keeps clear of the faults of GNU sort 9.1 that
/// docs/lines.md lists.
class HostileLines {
 public:
  explicit HostileLines(Random& random);

  /// The flags that choose the order, apart from -s and -u. Now and then they make no sense.
  [[nodiscard]] const std::vector<std::string>& flags() const { return flags_; }
  [[nodiscard]] char terminator() const { return terminator_; }
  /// A file of up to `max_lines`. Its last terminator may be missing.
  [[nodiscard]] std::string file(u64 max_lines);

 private:
  std::string letters();
  std::string position(u64 least_field, u64 least_character);
  void add_key();
  [[nodiscard]] bool uses(std::string_view letters) const;

  std::string number();
  std::string token();
  std::string line();
  [[nodiscard]] bool meets_a_known_fault(const std::string& line) const;

  Random& random_;
  std::vector<std::string> flags_;
  std::string used_letters_;
  char terminator_ = '\n';
  std::string separators_ = "  \t";
  bool keys_start_anywhere_ = false;
  std::vector<std::string> tokens_;  // Drawn again and again, so that keys tie.
};

}  // namespace gpusort::test
