// The sizes for merging inputs that are in order already. This is a pure function.
#pragma once

#include <optional>

#include "base/types.hpp"

namespace gpusort {

struct StreamPlan {
  /// The buffers of each input: one is filled while the other is merged.
  static constexpr u64 kReadsAhead = 2;
  static constexpr u64 kWriteBuffers = 8;

  u64 fan_in = 0;  ///< The inputs that are open at once, two at least.
  u64 read_bytes = 0;
  u64 write_bytes = 0;
  u64 record_bytes = 0;  ///< For the current records that span pieces, and their keys.

  [[nodiscard]] u64 read_ring_bytes() const { return fan_in * kReadsAhead * read_bytes; }
  [[nodiscard]] u64 write_ring_bytes() const { return kWriteBuffers * write_bytes; }
  [[nodiscard]] u64 passes(u64 inputs) const;
};

/// At most `max_open` inputs can be open at once. `total_bytes` is the size of all inputs together.
[[nodiscard]] StreamPlan plan_streams(u64 host_bytes, u64 inputs, u64 max_open,
                                      std::optional<u64> total_bytes = {});

}  // namespace gpusort
