// Arrow values as bytes within a row. Each call handles one field of many rows, and goes on in each
// row where the last call has stopped.
//
// A value starts with a head, which is 0 for null. That of a string, of a list, and of a value of
// an unordered dictionary or of runs is a varint of one more than its size. That of a union is its
// type id, and any other is 1. Its bytes or its children follow.
#pragma once

#include <span>

#include "table/array_view.hpp"

namespace gpusort {

/// The values of a list are handled this many at a time, which bounds the memory for their Items.
inline constexpr u64 kListSliceValues = 512;

/// Adds the size of each item to `sizes[item.output]`.
void measure_values(const ArrayView& array, std::span<const Item> items, u64* sizes);
/// Writes each item at `places[item.output]`, and advances that.
void pack_values(const ArrayView& array, std::span<const Item> items, u8** places);

/// Adds what is new in the ordered dictionaries of `array` to those of `field`, and returns its
/// size. Throws unless one of the two is the start of the other.
[[nodiscard]] u64 adopt_dictionaries(Field& field, const ArrayView& array);

/// Calls `use(width)`, with a constant for the usual widths so that a copy is one instruction.
template <class Use>
void with_width(u32 width, const Use& use) {
  if (width == 4) return use(std::integral_constant<u32, 4>());
  if (width == 8) return use(std::integral_constant<u32, 8>());
  if (width == 16) return use(std::integral_constant<u32, 16>());
  use(width);
}

}  // namespace gpusort
