#include "arguments.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <optional>

#include "flags.hpp"

namespace gpusort::cli {
namespace {

constexpr std::string_view kDigits = "0123456789";

/// A position in the old form "F[.C][OPTS]", which counts from 0.
struct OldPosition {
  std::uint64_t field = 0;
  std::uint64_t character = 0;
  std::string_view letters;

  static std::optional<OldPosition> parse(std::string_view text) {
    const auto take_number = [&](std::uint64_t& number) {
      // `from_chars` leaves this value on overflow.
      number = std::numeric_limits<std::uint32_t>::max();
      const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
      number = std::min<std::uint64_t>(number, std::numeric_limits<std::uint32_t>::max());
      const std::size_t digits = end - text.data();
      text.remove_prefix(digits);
      return digits > 0;
    };
    OldPosition position;
    if (!take_number(position.field)) return std::nullopt;
    if (text.starts_with('.')) {
      text.remove_prefix(1);
      if (!take_number(position.character)) return std::nullopt;
    }
    if (text.find_first_not_of(LineKey::kLetters) != std::string_view::npos) return std::nullopt;
    position.letters = text;
    return position;
  }

  [[nodiscard]] std::string as_start() const { return spell(field + 1, character + 1); }

  /// In the old form, the end is the first position after the key.
  [[nodiscard]] std::string as_end() const {
    return spell(character == 0 ? std::max<std::uint64_t>(field, 1) : field + 1, character);
  }

  [[nodiscard]] std::string spell(std::uint64_t new_field, std::uint64_t new_character) const {
    return std::to_string(new_field) + '.' + std::to_string(new_character) + std::string(letters);
  }
};

class Normaliser {
 public:
  explicit Normaliser(std::span<const std::string> arguments) : rest_(arguments) {}

  Arguments run() && {
    // POSIX ends the flags at the first file, except for -o.
    const bool is_posix = std::getenv("POSIXLY_CORRECT") != nullptr;
    std::vector<std::string> files;
    files.reserve(rest_.size());
    for (bool only_files = false; !rest_.empty();) {
      const std::string_view argument = take();
      const bool past_flags =
          only_files || (is_posix && !files.empty() && !argument.starts_with("-o"));
      if (past_flags || argument.size() < 2 || argument[0] != '-') {
        if (past_flags || !try_add_old_key(argument)) files.emplace_back(argument);
      } else if (argument == "--") {
        only_files = true;
      } else if (argument[1] == '-') {
        add_long(argument.substr(2));
      } else {
        add_bundle(argument.substr(1));
      }
    }
    return {std::move(flags_), std::move(files)};
  }

 private:
  std::string_view take() {
    const std::string_view argument = rest_.front();
    rest_ = rest_.subspan(1);
    return argument;
  }

  /// Reads "+POS [-POS]". Returns false for anything else, which is then a file name.
  bool try_add_old_key(std::string_view argument) {
    const auto start =
        argument.starts_with('+') ? OldPosition::parse(argument.substr(1)) : std::nullopt;
    if (!start) return false;
    std::string key = start->as_start();
    if (!rest_.empty() && rest_[0].starts_with('-') && rest_[0].find_first_of(kDigits) == 1) {
      const std::string_view text = take();
      const std::optional<OldPosition> end = OldPosition::parse(text.substr(1));
      if (!end) refuse("'" + printable(text) + "' is not the end of a key; write one like +1 -2n");
      key += ',' + end->as_end();
    }
    add(flag_lettered('k'), key);
    return true;
  }

  void add_long(std::string_view text) {
    const std::size_t equals = text.find('=');
    const Flag& flag = flag_named(text.substr(0, equals));
    if (equals == std::string_view::npos) return add(flag, std::nullopt);
    add(flag, text.substr(equals + 1));
  }

  void add_bundle(std::string_view letters) {
    while (!letters.empty()) {
      if (letters.front() == 'y') return skip_old_memory_flag(letters.substr(1));
      const Flag& flag = flag_lettered(letters.front());
      letters.remove_prefix(1);
      if (flag.needs_value() && !letters.empty()) return add(flag, letters);
      add(flag, std::nullopt);
    }
  }

  /// System V's -y means nothing. The next argument is its value only if that is a number.
  void skip_old_memory_flag(std::string_view value) {
    if (!value.empty()) return;
    if (rest_.empty()) refuse("option '-y' needs a value");
    if (rest_.front().find_first_not_of(kDigits) == std::string::npos) take();
  }

  void add(const Flag& flag, std::optional<std::string_view> value) {
    if (!value && flag.needs_value()) {
      if (rest_.empty()) {
        refuse("option '--" + std::string(flag.name) + "' needs a value; see --help=all");
      }
      value = take();
    }
    if (!value && flag.takes_value()) value = "";
    flags_.push_back("--" + std::string(flag.name));
    if (value) flags_.back().append({'=', kValueMark}).append(*value);
  }

  std::span<const std::string> rest_;
  std::vector<std::string> flags_;
};

}  // namespace

Arguments normalise(std::span<const std::string> arguments) { return Normaliser(arguments).run(); }

}  // namespace gpusort::cli
