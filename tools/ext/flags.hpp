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
  /// Empty if it takes none. In brackets if it is optional, and so given only as `--name=value`.
  /// Words between bars are the only ones allowed.
  std::string_view value;
  std::string_view help;
  /// Throws Error for a bad value. A choice comes whole, however it was abbreviated.
  void (*apply)(Command& command, const std::string& value);
  bool is_gnu = false;  ///< Whether GNU sort has it too.

  [[nodiscard]] bool takes_value() const { return !value.empty(); }
  [[nodiscard]] bool needs_value() const { return takes_value() && value.front() != '['; }
  [[nodiscard]] std::vector<std::string_view> choices() const;
  /// Takes abbreviations as `flag_named` does. Throws Error if there is no one such choice.
  [[nodiscard]] std::string_view choice_named(std::string_view word) const;
};

struct FlagGroup {
  std::string_view title;
  std::span<const Flag> flags;
};

[[nodiscard]] std::span<const FlagGroup> flag_groups();
[[nodiscard]] std::vector<const Flag*> all_flags();

/// Takes abbreviations too. Of the flags that one fits, those of GNU sort come first, and then
/// those of the earliest release in released_names.hpp, so a new flag takes over no abbreviation.
/// Both throw Error if there is no one such flag.
[[nodiscard]] const Flag& flag_named(std::string_view name);
[[nodiscard]] const Flag& flag_lettered(char letter);

}  // namespace gpusort::cli
