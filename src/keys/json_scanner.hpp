// Finds a value within a line of JSON.
#pragma once

#include "keys/json_path.hpp"

namespace gpusort {

enum class JsonFault : u8 {
  kNone,
  kOpenString,
  kOpenBracket,
  kTooDeep,
  kUnexpected,  ///< A byte that cannot stand there.
  kMoreText,    ///< The line goes on after its value.
};

struct JsonValue {
  ByteView text;  ///< With any quotes or brackets. Empty if there is no such value.
  JsonFault fault = JsonFault::kNone;
  u32 fault_at = 0;

  [[nodiscard]] GPUSORT_HD bool is_string() const { return text[0] == '"'; }
  [[nodiscard]] GPUSORT_HD bool is_container() const { return (text[0] | 0x20) == '{'; }
  /// A string without its quotes. Any other value is read as it stands.
  [[nodiscard]] GPUSORT_HD ByteView content() const {
    return is_string() ? text.slice(1, text.size - 1) : text;
  }
};

/// Follows a path through one line. It checks that all strings and brackets close, and the commas
/// and colons of the containers on the path. It does not look into other values.
class JsonScanner {
 public:
  static constexpr u32 kMaxDepth = 1024;

  /// `kReadSlack` bytes must follow `line`.
  GPUSORT_HD explicit JsonScanner(ByteView line) : line_(line) {}

  /// Of members with the same name, the last counts. Call it once.
  [[nodiscard]] GPUSORT_HD JsonValue find(JsonPath path) {
    skip_spaces();
    ByteView value;
    // The first round takes the whole line. Each later one enters the value that the last has
    // found.
    for (bool is_whole = true;; is_whole = false) {
      const bool enters = !path.at_end() && (peek() | 0x20) == '{';
      value = enters ? take_member(path) : take_value();
      skip_spaces();
      if (is_whole && at_ < line_.size) fail(JsonFault::kMoreText);
      if (path.at_end()) break;
      if (!enters) value = {};
      path.advance();
      if (fault_ != JsonFault::kNone || value.size == 0 || path.at_end()) break;
      at_ = static_cast<u32>(value.data - line_.data);
    }
    return {fault_ == JsonFault::kNone ? value : ByteView{}, fault_, fault_at_};
  }

 private:
  /// Keeps the first fault, and ends all loops.
  GPUSORT_HD void fail(JsonFault fault) {
    if (fault_ == JsonFault::kNone) {
      fault_ = fault;
      fault_at_ = at_;
    }
    at_ = line_.size;
  }

  GPUSORT_HD void fail_here() {
    fail(at_ < line_.size ? JsonFault::kUnexpected : JsonFault::kOpenBracket);
  }

  [[nodiscard]] GPUSORT_HD u8 peek() const { return at_ < line_.size ? line_[at_] : 0; }

  GPUSORT_HD static bool is_space(u8 byte) { return byte == ' ' || byte == '\t' || byte == '\r'; }

  GPUSORT_HD void skip_spaces() {
    while (is_space(peek())) ++at_;
  }

  /// Takes the spaces around it too.
  GPUSORT_HD bool take(u8 mark) {
    skip_spaces();
    if (peek() != mark) return false;
    ++at_;
    skip_spaces();
    return true;
  }

  /// Takes a container, and returns its member that the first step of `path` names.
  GPUSORT_HD ByteView take_member(const JsonPath& path) {
    ByteView found;
    const bool is_object = peek() == '{';
    take(peek());
    ++depth_;
    const u8 closer = is_object ? '}' : ']';
    if (take(closer)) return found;
    u32 index = 0;
    do {
      const bool is_wanted = is_object ? take_name(path) : path.is_index(index++);
      const ByteView value = take_value();
      if (is_wanted) found = value;
    } while (take(','));
    if (!take(closer)) fail_here();
    return found;
  }

  /// Takes a member's name and its colon, and returns whether `path` starts with that name.
  GPUSORT_HD bool take_name(const JsonPath& path) {
    if (peek() != '"') fail_here();
    const u32 begin = at_ + 1;
    const bool has_escapes = skip_string();
    const u32 end = at_ - 1;
    if (!take(':')) fail_here();
    return fault_ == JsonFault::kNone && path.is_name(line_.slice(begin, end), has_escapes);
  }

  GPUSORT_HD ByteView take_value() {
    const u32 begin = at_;
    if (peek() == '"') {
      skip_string();
    } else if ((peek() | 0x20) == '{') {
      skip_container();
    } else {
      while (is_digit(peek()) || is_letter(peek()) || peek() == '.' || peek() == '-' ||
             peek() == '+')
        ++at_;
      if (at_ == begin) fail_here();
    }
    return line_.slice(begin, at_);
  }

  /// Returns whether the string has a backslash.
  GPUSORT_HD bool skip_string() {
    bool has_escapes = false;
    for (u32 at = at_ + 1; at < line_.size;) {
      const u64 word = load_little_endian(line_.data + at);
      const u64 marks = mark_first(word, '"') | mark_first(word, '\\');
      at += marks != 0 ? trailing_zeros(marks) / 8 : 8;
      if (marks == 0 || at >= line_.size) continue;
      if (line_[at] == '"') {
        at_ = at + 1;
        return has_escapes;
      }
      has_escapes = true;
      at += 2;
    }
    fail(JsonFault::kOpenString);
    return false;
  }

  GPUSORT_HD void skip_container() {
    u8 kinds[kMaxDepth / 8] = {};  // A stack of bits, with 1 for each open object.
    u32 open = 0;
    do {
      const u8 byte = peek();
      if (byte == '"') {
        skip_string();
        continue;
      }
      if ((byte | 0x20) == '{') {
        if (depth_ + open >= kMaxDepth) return fail(JsonFault::kTooDeep);
        u8& bits = kinds[open++ / 8];
        bits = static_cast<u8>(2 * bits + (byte == '{' ? 1 : 0));
      } else if ((byte | 0x20) == '}') {
        u8& bits = kinds[--open / 8];
        if (bits % 2 != (byte == '}' ? 1 : 0)) return fail_here();
        bits /= 2;
      } else if (at_ == line_.size) {
        return fail_here();
      }
      ++at_;
    } while (open > 0);
  }

  ByteView line_;
  u32 at_ = 0;
  u32 depth_ = 0;  // The containers that the path has entered.
  JsonFault fault_ = JsonFault::kNone;
  u32 fault_at_ = 0;
};

}  // namespace gpusort
