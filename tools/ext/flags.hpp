// The one table of flags. The parser, the help, the manual page and the completions are made from
// it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "command.hpp"

namespace gpusort::cli {

struct Flag {
  std::string_view name;
  char letter;  ///< Or 0.
  /// The value's name in the help, or empty if the flag takes none. In brackets if the value is
  /// optional, and so given only as `--name=value`. "a|b" lists the only choices allowed.
  std::string_view value;
  std::string_view help;
  /// Throws Error for a bad value. An abbreviated choice is passed in full.
  void (*apply)(Command& command, const std::string& value);
  bool is_gnu = false;  ///< Whether GNU sort has it too.

  [[nodiscard]] bool takes_value() const { return !value.empty(); }
  [[nodiscard]] bool needs_value() const { return takes_value() && value.front() != '['; }
  [[nodiscard]] std::vector<std::string_view> choices() const;
  /// Takes abbreviations as `flag_named` does. Throws Error unless exactly one choice matches.
  [[nodiscard]] std::string_view choice_named(std::string_view word) const;
};

struct FlagGroup {
  std::string_view title;
  std::span<const Flag> flags;
};

[[nodiscard]] std::span<const FlagGroup> flag_groups();
[[nodiscard]] std::vector<const Flag*> all_flags();

/// `flag_named` accepts abbreviations. If one matches several flags, those of GNU sort win, then
/// those of the earliest release in released_names.hpp, so a new flag takes over no abbreviation.
/// Both functions throw Error unless exactly one flag matches.
[[nodiscard]] const Flag& flag_named(std::string_view name);
[[nodiscard]] const Flag& flag_lettered(char letter);

}  // namespace gpusort::cli
