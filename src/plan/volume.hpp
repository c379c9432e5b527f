#pragma once

#include "base/types.hpp"

namespace gpusort {

/// An amount of records, in the three measures that take memory.
struct Volume {
  u64 bytes = 0;
  u64 records = 0;
  u64 key_bytes = 0;  ///< Encoded key bytes only. A key's slice takes no extra memory.

  Volume& operator+=(const Volume& other) { return *this = *this + other; }

  friend Volume operator+(const Volume& a, const Volume& b) {
    return {a.bytes + b.bytes, a.records + b.records, a.key_bytes + b.key_bytes};
  }
  friend Volume operator-(const Volume& a, const Volume& b) {
    return {a.bytes - b.bytes, a.records - b.records, a.key_bytes - b.key_bytes};
  }
  friend Volume operator*(const Volume& a, u64 factor) {
    return {a.bytes * factor, a.records * factor, a.key_bytes * factor};
  }

  /// The larger of the two in each measure.
  [[nodiscard]] Volume max(const Volume& other) const {
    return {max_of(bytes, other.bytes), max_of(records, other.records),
            max_of(key_bytes, other.key_bytes)};
  }

  [[nodiscard]] bool fits_in(const Volume& room) const {
    return bytes <= room.bytes && records <= room.records && key_bytes <= room.key_bytes;
  }

  /// Returns a volume of the same proportions that has `new_bytes`, rounded up.
  [[nodiscard]] Volume scaled_to(u64 new_bytes) const {
    const auto scale = [&](u64 value) {
      return static_cast<u64>((static_cast<__uint128_t>(value) * new_bytes + bytes - 1) / bytes);
    };
    return {new_bytes, scale(records), scale(key_bytes)};
  }
};

}  // namespace gpusort
