#pragma once

#include <algorithm>
#include <vector>

#include "keys/key_spec.hpp"

namespace gpusort {

/// Where records begin and end: every `fixed_size` bytes or, if that is 0, after each terminator.
struct RecordFormat {
  u32 fixed_size = 0;
  u8 terminator = '\n';

  [[nodiscard]] GPUSORT_HD bool is_fixed() const { return fixed_size != 0; }
  /// The bytes at a record's end that are no part of its content.
  [[nodiscard]] GPUSORT_HD u32 trailer_size() const { return is_fixed() ? 0 : 1; }
};

enum class Duplicates { kKeep, kDrop, kCount };

/// A layout, checked and compiled: all that the pipeline and the backends know of the data.
struct Schema {
  RecordFormat format;
  std::vector<KeyPart> parts;
  KeySlice slice;
  TextSyntax syntax;
  Duplicates duplicates = Duplicates::kKeep;
  u64 limit = kUnlimited;  ///< The most records in the result.

  /// Points into this schema.
  [[nodiscard]] KeySpec key_spec() const {
    u32 encoded_size = 0;
    for (const KeyPart& part : parts) encoded_size += part.binary.size;
    if (!format.is_fixed() && !parts.empty()) encoded_size = KeySpec::kVaries;
    return {parts.data(), static_cast<u32>(parts.size()), encoded_size, slice, syntax};
  }

  [[nodiscard]] bool keeps_all_records() const {
    return duplicates == Duplicates::kKeep && limit == kUnlimited;
  }

  [[nodiscard]] bool needs_host_encoder() const {
    return std::ranges::any_of(parts, [](const KeyPart& part) {
      return part.text.order == TextField::Order::kGeneralNumeric;
    });
  }
};

}  // namespace gpusort
