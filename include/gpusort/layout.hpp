#pragma once

#include <cstdint>
#include <vector>

#include "gpusort/key.hpp"

namespace gpusort {

/// What the records are, and which of them come out in what order. Equal keys keep their input
/// order, so a layout and an input determine the output's every byte.
///
/// Each modifier returns a changed copy. A layout that makes no sense is refused when it is used.
class Layout {
 public:
  enum class Format { kAuto, kFixed, kLines };

  /// Decided by the input's first 64 KiB: `sort_benchmark()` if they look binary, else `lines()`.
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
  [[nodiscard]] Layout by(const Key& key) const {
    Layout layout = *this;
    layout.keys_.push_back(key);
    return layout;
  }

  /// Reverses the order of keys. Equal keys still keep their input order.
  [[nodiscard]] Layout reverse(bool on = true) const { return with(&Layout::reverse_, on); }
  /// Keeps only the first record of each key.
  [[nodiscard]] Layout unique(bool on = true) const { return with(&Layout::unique_, on); }
  /// Copies the first input's first bytes to the output, and skips them in other inputs.
  [[nodiscard]] Layout header_bytes(std::uint64_t bytes) const {
    return with(&Layout::header_bytes_, bytes);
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

  Format format_;
  std::uint64_t record_size_;
  char terminator_ = '\n';
  std::vector<Key> keys_;
  bool reverse_ = false;
  bool unique_ = false;
  std::uint64_t header_bytes_ = 0;
};

}  // namespace gpusort
