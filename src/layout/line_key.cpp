#include "gpusort/line_key.hpp"

#include <charconv>
#include <limits>

#include "gpusort/error.hpp"
#include "gpusort/text.hpp"

namespace gpusort {
namespace {

/// In the sequence of LineKey::Order, from the one after kText.
constexpr std::string_view kOrderLetters = "nghMVR";

class KeyReader {
 public:
  explicit KeyReader(std::string_view text) : text_(text), rest_(text) {}

  LineKey read() {
    LineKey key;
    key.start = position(/*least_character=*/1);
    if (take(',')) key.end = position(/*least_character=*/0);
    if (!rest_.empty()) {
      refuse("has a stray '" + printable(rest_.substr(0, 1)) + "'; write one like 2,2n or 1.3b,1");
    }
    key.order = order();
    key.keep = has('d')   ? LineKey::Keep::kDictionary
               : has('i') ? LineKey::Keep::kPrintable
                          : LineKey::Keep::kAll;
    key.fold_case = has('f');
    key.descending = has('r');
    return key;
  }

 private:
  [[noreturn]] void refuse(const std::string& fault) const {
    throw Error(ErrorCode::kInvalidArgument, "the key '" + printable(text_) + "' " + fault);
  }

  [[nodiscard]] bool has(char letter) const { return text_.find(letter) != std::string_view::npos; }

  bool take(char wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void skip_any(std::string_view characters) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(characters), rest_.size()));
  }

  /// Reads a number of at least `least`. Overflow gives the maximum, which is also past any line's
  /// end.
  std::uint64_t number(std::uint64_t least) {
    skip_any(" \t\n\v\f\r");
    take('+');
    std::uint64_t value = std::numeric_limits<std::uint64_t>::max();
    const char* end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value).ptr;
    if (end == rest_.data()) refuse("lacks a number; write one like 2,2n or 1.3b,1");
    if (value < least) refuse("has a 0, but fields and characters count from 1");
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  LineKey::Position position(std::uint64_t least_character) {
    LineKey::Position found{.field = number(1)};
    if (take('.')) found.character = number(least_character);
    const std::string_view letters = rest_.substr(0, rest_.find_first_not_of(LineKey::kLetters));
    found.skip_blanks = letters.find('b') != std::string_view::npos;
    rest_.remove_prefix(letters.size());
    return found;
  }

  /// The letters n, g, h and M combine with no other order letter, nor with d or i. R, V, d and i
  /// combine, and R wins over V.
  [[nodiscard]] LineKey::Order order() const {
    std::string given;
    for (const char letter : std::string_view("nghMRVdi")) {
      if (has(letter)) given += letter;
    }
    if (given.size() > 1 && given.find_first_of("nghM") == 0) {
      throw Error(ErrorCode::kInvalidArgument, std::string("-") + given[0] + " and -" + given[1] +
                                                   " do not go together in one key");
    }
    const std::size_t index = given.empty() ? std::string_view::npos : kOrderLetters.find(given[0]);
    return index == std::string_view::npos ? LineKey::Order::kText
                                           : static_cast<LineKey::Order>(index + 1);
  }

  std::string_view text_;
  std::string_view rest_;
};

std::string spell(const LineKey::Position& position) {
  return std::to_string(position.field) +
         (position.character != 0 ? '.' + std::to_string(position.character) : "") +
         (position.skip_blanks ? "b" : "");
}

}  // namespace

LineKey LineKey::parse(std::string_view text) { return KeyReader(text).read(); }

std::string LineKey::to_string() const {
  std::string text = spell(start) + (end ? ',' + spell(*end) : "");
  if (order != Order::kText) text += kOrderLetters[static_cast<std::size_t>(order) - 1];
  if (keep != Keep::kAll) text += keep == Keep::kDictionary ? 'd' : 'i';
  return text + (fold_case ? "f" : "") + (descending ? "r" : "");
}

}  // namespace gpusort
