#pragma once

#include <cstring>

#include "base/errors.hpp"
#include "gpusort/text.hpp"
#include "table/field.hpp"

namespace gpusort {

/// A value of an array, and the number of the output to which it is written.
struct Item {
  u64 index;  ///< Without the array's offset.
  u32 output;
  bool is_hidden = false;  ///< Whether it lies within a null, and so may hold anything.
};

/// Reads an ArrowArray that has passed `check_shape`. An `index` does not count the array's offset.
class ArrayView {
 public:
  static constexpr u32 kViewBytes = 16;
  static constexpr u32 kMaxInlineBytes = 12;

  ArrayView(const Field& field, const ArrowArray& array)
      : field_(field),
        array_(array),
        offset_(array.offset),
        width_(field.width),
        has_views_(field.storage == Storage::kViews),
        validity_(has_validity(field) && array.null_count != 0 ? buffer(0) : nullptr),
        second_(buffers_of(field.storage) > 1 ? buffer(1) : nullptr),
        third_(field.storage == Storage::kBytes ? buffer(2) : nullptr) {}

  [[nodiscard]] static bool has_validity(const Field& field) {
    return field.storage != Storage::kNull && field.storage != Storage::kSparseUnion &&
           field.storage != Storage::kDenseUnion && field.storage != Storage::kRuns;
  }

  [[nodiscard]] const Field& field() const { return field_; }
  [[nodiscard]] u64 size() const { return array_.length; }
  /// Of a dictionary, child 0 is its values.
  [[nodiscard]] ArrayView child(std::size_t number) const {
    return {field_.children[number],
            field_.is_dictionary() ? *array_.dictionary : *array_.children[number]};
  }

  [[nodiscard]] bool is_valid(u64 index) const {
    return validity_ == nullptr || bit_in(validity_, index);
  }
  [[nodiscard]] bool bit(u64 index) const { return bit_in(buffer(1), index); }
  [[nodiscard]] const u8* fixed(u64 index) const { return second_ + (offset_ + index) * width_; }

  /// For kBytes and kViews.
  [[nodiscard]] Bytes bytes(u64 index) const {
    if (!has_views_) {
      const u64 begin = number(1, index);
      return {third_ + begin, number(1, index + 1) - begin};
    }
    const u8* view = buffer(1) + (offset_ + index) * kViewBytes;
    const u32 size = load<u32>(view);
    if (size <= kMaxInlineBytes) return {view + 4, size};
    return {buffer(2 + load<u32>(view + 8)) + load<u32>(view + 12), size};
  }

  /// The first index in the child, and the size, of any kind of list.
  [[nodiscard]] std::pair<u64, u64> list(u64 index) const {
    if (field_.storage == Storage::kFixedList)
      return {(offset_ + index) * field_.width, field_.width};
    const u64 begin = number(1, index);
    return {begin,
            field_.storage == Storage::kList ? number(1, index + 1) - begin : number(2, index)};
  }

  [[nodiscard]] u8 type_id(u64 index) const { return buffer(0)[offset_ + index] % 128; }

  /// Where the value lies in the child of a struct or a union, or among the values of a dictionary
  /// or of runs.
  [[nodiscard]] u64 child_index(u64 index) const {
    if (field_.storage == Storage::kDenseUnion) return load<u32>(buffer(1) + 4 * (offset_ + index));
    if (field_.storage == Storage::kRuns) {
      const ArrayView ends = child(0);
      return partition_point<u64>(0, ends.size(),
                                  [&](u64 run) { return ends.number(1, run) <= offset_ + index; });
    }
    if (!field_.is_dictionary()) return offset_ + index;
    const u64 position = number(1, index);
    if (position < static_cast<u64>(array_.dictionary->length)) return position;
    throw Error(ErrorCode::kBadInput,
                "the field '" + printable(field_.name) + "' has an index beyond its dictionary");
  }

 private:
  template <class T>
  [[nodiscard]] static T load(const u8* bytes) {
    T value{};
    std::memcpy(&value, bytes, sizeof value);
    return value;
  }

  [[nodiscard]] const u8* buffer(u64 number) const {
    return static_cast<const u8*>(array_.buffers[number]);
  }

  [[nodiscard]] bool bit_in(const u8* bits, u64 index) const {
    return (bits[(offset_ + index) / 8] >> (offset_ + index) % 8 & 1) != 0;
  }

  /// An offset, a size or an index, of the field's width.
  [[nodiscard]] u64 number(u64 in_buffer, u64 index) const {
    const u8* bytes = (in_buffer == 1 ? second_ : buffer(in_buffer)) + (offset_ + index) * width_;
    return width_ == 4   ? load<u32>(bytes)
           : width_ == 8 ? load<u64>(bytes)
           : width_ == 2 ? load<std::uint16_t>(bytes)
                         : *bytes;
  }

  const Field& field_;
  const ArrowArray& array_;
  u64 offset_;
  // Copies of what loops need for each value, so that it can stay in registers.
  u32 width_;
  bool has_views_;
  const u8* validity_;
  const u8* second_;
  const u8* third_;
};

}  // namespace gpusort
