// What a backend may take from its workspace to sort or merge. Plans and backends both go by this.
#pragma once

#include "plan/volume.hpp"

namespace gpusort {

/// Record numbers have 32 bits, of which older versions of CUB take one for a sign. A prefix sum
/// over the records needs one extra entry.
inline constexpr u64 kMaxBatchRecords = (u64{1} << 31) - 2;

struct Footprint {
  /// A record's place in the order (4), two pairs for the radix sort (24), and its share of the
  /// lists of groups and of CUB's scratch memory (2). Later steps reuse the pairs' room.
  static constexpr u64 kSortBytesPerRecord = 30;
  /// Padding between arrays, and the lists and tables whose size has a bound.
  static constexpr u64 kConstantBytes = 768 * kKiB;

  bool records_vary = false;
  bool keys_vary = false;
  u64 lookup_bytes = 0;  ///< The tables that the keys' encoder searches.
  u64 extra_tables = 0;  ///< Those with a word for each record, such as its number in the input.

  /// The offset tables: one for the records and one for the encoded keys, each only if sizes vary,
  /// and the extra ones.
  [[nodiscard]] u64 table_bytes_per_record() const {
    return ((records_vary ? 1 : 0) + (keys_vary ? 1 : 0) + extra_tables) * sizeof(u64);
  }

  [[nodiscard]] u64 bytes_per_record() const {
    return kSortBytesPerRecord + table_bytes_per_record();
  }

  /// The term in `volume.bytes` is for the per-chunk counts that locate records of varying size.
  [[nodiscard]] u64 workspace(const Volume& volume) const {
    return kConstantBytes + lookup_bytes + (records_vary ? volume.bytes / 56 : 0) +
           volume.records * bytes_per_record() + volume.key_bytes;
  }
};

}  // namespace gpusort
