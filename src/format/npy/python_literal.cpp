#include "format/npy/python_literal.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/utf8.hpp"

namespace gpusort {
namespace {

using Kind = PythonLiteral::Kind;

class Parser {
 public:
  Parser(std::string_view source, bool is_utf8)
      : source_(source), rest_(source), is_utf8_(is_utf8) {}

  bool read_all(PythonLiteral& value) { return read(value, 0) && skip_spaces().empty(); }

 private:
  static constexpr int kMaxDepth = 64;
  static constexpr u64 kMaxValues = 1 << 16;

  bool read(PythonLiteral& value, int depth) {
    if (depth > kMaxDepth || ++values_ > kMaxValues) return false;
    value.begin = source_.size() - skip_spaces().size();
    const bool is_sound = take("(")       ? read_items(value, ")", depth)
                          : take("[")     ? read_items(value, "]", depth)
                          : take("{")     ? read_items(value, "}", depth)
                          : take("True")  ? (value.kind = Kind::kTrue, true)
                          : take("False") ? true
                                          : read_number(value) || read_text(value);
    value.end = source_.size() - rest_.size();
    return is_sound;
  }

  bool read_items(PythonLiteral& value, std::string_view closer, int depth) {
    value.kind = closer == "}" ? Kind::kDictionary : Kind::kSequence;
    while (!take(closer)) {
      if (!read(value.items.emplace_back(), depth + 1)) return false;
      if (closer == "}" && !(take(":") && read(value.items.emplace_back(), depth + 1)))
        return false;
      if (!take(",")) return take(closer);
    }
    return true;
  }

  bool read_number(PythonLiteral& value) {
    const auto [end, failure] =
        std::from_chars(rest_.data(), rest_.data() + rest_.size(), value.number);
    if (failure != std::errc{}) return false;
    rest_.remove_prefix(end - rest_.data());
    if (rest_.starts_with('L')) rest_.remove_prefix(1);  // Python 2 writes 1L, and u'text'.
    value.kind = Kind::kNumber;
    return true;
  }

  bool read_text(PythonLiteral& value) {
    take("u");
    const char quote = take("'") ? '\'' : take("\"") ? '"' : '\0';
    value.kind = Kind::kText;
    while (quote != 0 && !rest_.empty()) {
      const char byte = take_byte();
      if (byte == quote) return true;
      if (byte == '\\') {
        if (!read_escape(value.text)) return false;
      } else if (is_utf8_) {
        value.text += byte;
      } else {
        append_utf8(value.text, static_cast<u8>(byte));
      }
    }
    return false;
  }

  bool read_escape(std::string& text) {
    if (rest_.empty()) return false;
    const char letter = take_byte();
    const std::size_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    u32 point = letter == 'n'   ? '\n'
                : letter == 't' ? '\t'
                : letter == 'r' ? '\r'
                                : static_cast<u8>(letter);
    if (rest_.size() < digits) return false;
    const std::string_view hex = rest_.substr(0, digits);
    if (std::from_chars(hex.data(), hex.data() + hex.size(), point, 16).ptr !=
        hex.data() + hex.size())
      return false;
    rest_.remove_prefix(digits);
    append_utf8(text, point);
    return true;
  }

  char take_byte() { return std::exchange(rest_, rest_.substr(1)).front(); }

  bool take(std::string_view word) {
    if (!skip_spaces().starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  std::string_view skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_;
  }

  const std::string_view source_;
  std::string_view rest_;
  const bool is_utf8_;
  u64 values_ = 0;
};

}  // namespace

const PythonLiteral* PythonLiteral::find(std::string_view key) const {
  for (std::size_t i = 0; kind == Kind::kDictionary && i < items.size(); i += 2) {
    if (items[i].text == key) return &items[i + 1];
  }
  return nullptr;
}

std::optional<PythonLiteral> parse_python_literal(std::string_view source, bool is_utf8) {
  PythonLiteral value;
  if (!Parser(source, is_utf8).read_all(value)) return std::nullopt;
  return value;
}

}  // namespace gpusort
