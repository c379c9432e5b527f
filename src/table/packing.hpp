// Arrow values as bytes within a row. Each call handles one field of many rows, and goes on in each
// row where the last call has stopped.
//
//   Value                              Head, a varint       Then
//   of the null type                   none
//   boolean                            1 false, 2 true
//   fixed width, or an ordered index   1                    its bytes, which are zeros for null
//   signed, of 8 or 16 bytes           2, or 3              4 or 8 bytes, where those can hold it
//   string                             1 + its size         its bytes
//   list                               1 + its values       those values
//   struct, fixed-size list            1                    all its children, also for null
//   union                              its type id          that child, or all if it is sparse
//   unordered dictionary, run          1 + the packed size  the value that it stands for
//
// The head of a null is 0. A null takes as many bytes as a zero, so that records bound the size of
// arrays. Booleans and values of a fixed width that lie within a null are false or zero.
#pragma once

#include <span>

#include "table/array_view.hpp"

namespace gpusort {

/// A thread handles one field after the other of this many rows, whose records stay in its cache.
inline constexpr u64 kBlockRows = 256;
/// The values of a list are handled this many at a time, which bounds the memory for their Items.
inline constexpr u64 kListSliceValues = 512;

/// Adds the size of each item to `sizes[item.output]`.
void measure_values(const ArrayView& array, std::span<const Item> items, u64* sizes);
/// Writes each item at `places[item.output]`, and advances that.
void pack_values(const ArrayView& array, std::span<const Item> items, u8** places);

[[nodiscard]] std::string packed_value(const ArrayView& values, u64 index);

/// Adds what is new in the dictionaries of `array` to those of `field`, and returns its size. Of
/// two ordered ones, one must be the start of the other.
[[nodiscard]] u64 adopt_dictionaries(Field& field, const ArrayView& array, FieldTest is_chosen);

/// Whether its small values are packed in fewer bytes.
[[nodiscard]] inline bool narrows(const Field& field) {
  return field.scalar == Scalar::kSigned && (field.width == 8 || field.width == 16);
}
/// About the most bytes that a value of `field` takes in an array, beyond its packed size.
[[nodiscard]] u64 narrowed_bytes(const Field& field);

/// As memcpy, without a call for the short strings that tables are full of.
inline void copy_string(u8* target, const u8* source, u64 size) {
  const auto copy_ends = [&](auto word) {
    std::memcpy(target, source, sizeof word);
    std::memcpy(target + size - sizeof word, source + size - sizeof word, sizeof word);
  };
  if (size > 32) {
    std::memcpy(target, source, size);
  } else if (size >= 8) {
    size >= 16 ? copy_ends(__uint128_t{}) : copy_ends(u64{});
  } else if (size >= 4) {
    copy_ends(u32{});
  } else if (size > 0) {
    for (const u64 at : {u64{0}, size / 2, size - 1}) target[at] = source[at];
  }
}

/// Calls `use(width)`, with a constant for the usual widths so that a copy is one instruction.
template <class Use>
void with_width(u32 width, const Use& use) {
  if (width == 4) return use(std::integral_constant<u32, 4>());
  if (width == 8) return use(std::integral_constant<u32, 8>());
  if (width == 16) return use(std::integral_constant<u32, 16>());
  use(width);
}

}  // namespace gpusort
