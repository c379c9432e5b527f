// A description of an order, as plain data that can be copied to a GPU.
#pragma once

#include "keys/key_view.hpp"

namespace gpusort {

/// A value at a fixed place in a record.
struct BinaryField {
  u32 offset = 0;
  u32 size = 0;
  bool big_endian = false;
};

/// One of the keys that are encoded, one after the other, into a normalised key.
struct KeyPart {
  enum class Encoding : u8 { kUnsigned, kSigned, kFloat, kBytes };

  Encoding encoding = Encoding::kBytes;
  bool descending = false;
  BinaryField binary;
};

/// The part of a record that ends its key. It is compared in place, and so costs no copy.
struct KeySlice {
  static constexpr u32 kToEnd = ~u32{0};

  u32 offset = 0;
  u32 size = 0;
  bool descending = false;
};

struct KeySpec {
  static constexpr u32 kVaries = ~u32{0};

  const KeyPart* parts = nullptr;
  u32 part_count = 0;
  u32 encoded_size = 0;  ///< Of all parts together, or `kVaries`.
  KeySlice slice;

  /// Puts together the key of `record`, whose parts were encoded as `encoded`.
  [[nodiscard]] GPUSORT_HD KeyView key(ByteView encoded, ByteView record) const {
    return {encoded,
            {record.data + slice.offset, min_of(slice.size, record.size - slice.offset)},
            slice.descending};
  }

  /// The size of every key, or `kVaries`.
  [[nodiscard]] GPUSORT_HD u32 key_size() const {
    if (encoded_size == kVaries || slice.size == KeySlice::kToEnd) return kVaries;
    return encoded_size + slice.size;
  }
};

}  // namespace gpusort
