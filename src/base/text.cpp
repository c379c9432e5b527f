#include "gpusort/text.hpp"

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <optional>

#include "base/utf8.hpp"
#include "gpusort/error.hpp"

namespace gpusort {
namespace {

std::string hex(char byte) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  const auto value = static_cast<unsigned char>(byte);
  return {kDigits[value >> 4], kDigits[value & 15]};
}

/// Whether a whole UTF-8 character is one of the C0 or C1 controls, or DEL.
bool is_control(std::string_view character) {
  const auto last = static_cast<unsigned char>(character.back());
  if (character.size() == 1) return last < 0x20 || last == 0x7F;
  return character.size() == 2 && character[0] == '\xC2' && last < 0xA0;
}

std::optional<long double> unit_of(std::string_view suffix) {
  if (suffix == "b" || suffix == "B") return 1;
  const auto letter = static_cast<char>(std::toupper(static_cast<unsigned char>(suffix[0])));
  const std::size_t power = std::string_view("KMGTPE").find(letter);
  const std::string_view rest = suffix.substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "iB" || rest == "B")) return {};
  return std::pow(rest == "B" ? 1000.0L : 1024.0L, static_cast<long double>(power + 1));
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    const std::string_view character = text.substr(0, length == 0 ? 1 : length);
    if (character == "\n") {
      result += "\\n";
    } else if (character == "\t") {
      result += "\\t";
    } else if (character == "\\") {
      result += "\\\\";
    } else if (length == 0 || is_control(character)) {
      for (const char byte : character) result += "\\x" + hex(byte);
    } else {
      result += character;
    }
    text.remove_prefix(character.size());
  }
  return result;
}

std::string json_string(std::string_view text) {
  std::string result = "\"";
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    const std::string_view character = text.substr(0, length == 0 ? 1 : length);
    if (length == 0) {
      result += "\\ufffd";
    } else if (is_control(character)) {
      result += "\\u00" + hex(character.back());
    } else {
      if (character == "\"" || character == "\\") result += '\\';
      result += character;
    }
    text.remove_prefix(character.size());
  }
  return result + '"';
}

std::string format_size(std::uint64_t bytes) {
  if (bytes < 1024) return std::to_string(bytes) + " B";
  const char* unit = "KMGTPE";
  double value = static_cast<double>(bytes) / 1024;
  for (; value >= 1024; ++unit) value /= 1024;
  std::array<char, 16> text{};
  const int decimals = value < 100 && value != std::floor(value) ? 1 : 0;
  std::snprintf(text.data(), text.size(), "%.*f %ciB", decimals, value, *unit);
  return text.data();
}

std::uint64_t parse_size(std::string_view text, std::uint64_t bare_unit) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  const std::string_view suffix = text.substr(digits.size());
  long double number = 0;
  const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  const auto unit = suffix.empty() ? static_cast<long double>(bare_unit) : unit_of(suffix);
  if (failure != std::errc{} || end != digits.data() + digits.size() || !unit ||
      number * *unit >= 0x1p64L) {
    throw Error(ErrorCode::kInvalidArgument,
                "'" + printable(text) + "' is not a size; write one like 512K, 1500M or 8G");
  }
  return static_cast<std::uint64_t>(std::round(number * *unit));
}

}  // namespace gpusort
