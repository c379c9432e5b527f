#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "gpusort/export.h"

namespace gpusort {

/// A key of a fixed-size record: a value at a byte offset, at any alignment.
///
/// Numbers are little-endian unless `big_endian()` says otherwise. Floats order as NumPy's do:
/// -inf, numbers with -0 equal to +0, inf, then all NaNs as equals.
class GPUSORT_API Key {
 public:
  enum class Kind { kUnsigned, kSigned, kFloat, kBytes, kBfloat };

  static Key u8(std::uint64_t offset) { return {Kind::kUnsigned, offset, 1}; }
  static Key u16(std::uint64_t offset) { return {Kind::kUnsigned, offset, 2}; }
  static Key u32(std::uint64_t offset) { return {Kind::kUnsigned, offset, 4}; }
  static Key u64(std::uint64_t offset) { return {Kind::kUnsigned, offset, 8}; }
  static Key u128(std::uint64_t offset) { return {Kind::kUnsigned, offset, 16}; }
  static Key i8(std::uint64_t offset) { return {Kind::kSigned, offset, 1}; }
  static Key i16(std::uint64_t offset) { return {Kind::kSigned, offset, 2}; }
  static Key i32(std::uint64_t offset) { return {Kind::kSigned, offset, 4}; }
  static Key i64(std::uint64_t offset) { return {Kind::kSigned, offset, 8}; }
  static Key i128(std::uint64_t offset) { return {Kind::kSigned, offset, 16}; }
  static Key f16(std::uint64_t offset) { return {Kind::kFloat, offset, 2}; }
  /// A bfloat16, which is the upper half of an f32.
  static Key bf16(std::uint64_t offset) { return {Kind::kBfloat, offset, 2}; }
  static Key f32(std::uint64_t offset) { return {Kind::kFloat, offset, 4}; }
  static Key f64(std::uint64_t offset) { return {Kind::kFloat, offset, 8}; }
  /// `size` bytes in `memcmp` order.
  static Key bytes(std::uint64_t offset, std::uint64_t size) {
    return {Kind::kBytes, offset, size};
  }

  /// Reads "OFFSET:TYPE[:desc]", such as "8:f32be:desc" or "0:bytes10". Throws Error otherwise.
  static Key parse(std::string_view text);
  /// Reads a TYPE alone, as a key at offset 0.
  static Key parse_type(std::string_view text);

  [[nodiscard]] Key descending() const {
    Key key = *this;
    key.descending_ = true;
    return key;
  }

  [[nodiscard]] Key big_endian() const {
    Key key = *this;
    key.big_endian_ = true;
    return key;
  }

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] bool is_descending() const { return descending_; }
  [[nodiscard]] bool is_big_endian() const { return big_endian_; }

  /// The text that `parse` reads.
  [[nodiscard]] std::string to_string() const;

 private:
  Key(Kind kind, std::uint64_t offset, std::uint64_t size)
      : kind_(kind), offset_(offset), size_(size) {}

  Kind kind_;
  std::uint64_t offset_;
  std::uint64_t size_;
  bool descending_ = false;
  bool big_endian_ = false;
};

}  // namespace gpusort
