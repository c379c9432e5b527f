#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpusort/key.hpp"
#include "gpusort/line_key.hpp"

namespace gpusort {

/// What the records are, and which of them come out in what order. Equal keys keep their input
/// order, so a layout and an input determine the output's every byte.
///
/// Each modifier returns a changed copy. A layout that makes no sense is refused when it is used.
class Layout {
 public:
  enum class Format { kAuto, kFixed, kLines };

  /// Decided by the input's first 64 KiB: `sort_benchmark()` if they look binary, else `lines()`.
  /// A modifier that only makes sense for lines makes it lines.
  static Layout automatic() { return {Format::kAuto, 0}; }
  /// Records of 1 byte to 16 MiB. Without `by`, the whole record is the key.
  static Layout fixed(std::uint64_t record_size) { return {Format::kFixed, record_size}; }
  /// A plain array: one value is one record.
  static Layout array(const Key& value) { return fixed(value.size()).by(value); }
  /// Records of 100 bytes, of which the first 10 are the key.
  static Layout sort_benchmark() { return fixed(100).by(Key::bytes(0, 10)); }
  /// Lines of any length, in byte order. A last line without `terminator` gets one.
  static Layout lines(char terminator = '\n') {
    return Layout(Format::kLines, 0).with(&Layout::terminator_, terminator);
  }

  /// Adds a key of fixed-size records, which breaks the ties of those before it.
  [[nodiscard]] Layout by(const Key& key) const { return adding(&Layout::keys_, key); }

  /// Adds a key of lines. Lines whose keys all tie are ordered by their bytes, unless the layout is
  /// `stable`, `unique` or `count`.
  [[nodiscard]] Layout by(const LineKey& key) const { return adding(&Layout::line_keys_, key); }
  /// Ends fields at `byte`. By default a field is some blanks and then other bytes.
  [[nodiscard]] Layout separator(char byte) const { return with(&Layout::separator_, byte); }
  /// Keeps lines whose keys tie in input order, as other records always are.
  [[nodiscard]] Layout stable(bool on = true) const { return with(&Layout::stable_, on); }
  /// Makes the shuffle of `LineKey::Order::kRandom` repeatable. By default each sort draws a seed.
  [[nodiscard]] Layout random_seed(std::uint64_t seed) const {
    return with(&Layout::random_seed_, seed);
  }

  /// Reverses the order of keys. Equal keys still keep their input order.
  [[nodiscard]] Layout reverse(bool on = true) const { return with(&Layout::reverse_, on); }
  /// Keeps only the first record of each key.
  [[nodiscard]] Layout unique(bool on = true) const { return with(&Layout::unique_, on); }
  /// As `unique`, for lines, with each key's count in front as `uniq -c` prints it.
  [[nodiscard]] Layout count(bool on = true) const { return with(&Layout::count_, on); }
  /// Keeps only the first so many records of the result. A header is not counted.
  [[nodiscard]] Layout limit(std::uint64_t records) const { return with(&Layout::limit_, records); }

  /// Copies the first input's first bytes to the output, and skips them in other inputs.
  [[nodiscard]] Layout header_bytes(std::uint64_t bytes) const {
    return with(&Layout::header_bytes_, bytes);
  }
  /// The same for the first so many lines.
  [[nodiscard]] Layout header_lines(std::uint64_t lines) const {
    return with(&Layout::header_lines_, lines);
  }
  /// The same for leading lines that start with `text`, or with that of an earlier call.
  [[nodiscard]] Layout header_prefix(const std::string& text) const {
    return adding(&Layout::header_prefixes_, text);
  }

 private:
  friend class LayoutCompiler;

  Layout(Format format, std::uint64_t record_size) : format_(format), record_size_(record_size) {}

  template <class Member, class Value>
  [[nodiscard]] Layout with(Member Layout::* member, const Value& value) const {
    Layout layout = *this;
    layout.*member = value;
    return layout;
  }

  template <class Value>
  [[nodiscard]] Layout adding(std::vector<Value> Layout::* member, const Value& value) const {
    Layout layout = *this;
    (layout.*member).push_back(value);
    return layout;
  }

  Format format_;
  std::uint64_t record_size_;
  char terminator_ = '\n';
  std::optional<char> separator_;
  std::vector<Key> keys_;
  std::vector<LineKey> line_keys_;
  std::optional<std::uint64_t> random_seed_;
  bool stable_ = false;
  bool reverse_ = false;
  bool unique_ = false;
  bool count_ = false;
  std::optional<std::uint64_t> limit_;
  std::uint64_t header_bytes_ = 0;
  std::uint64_t header_lines_ = 0;
  std::vector<std::string> header_prefixes_;
};

}  // namespace gpusort
