#pragma once

#include <optional>

#include "base/types.hpp"

namespace gpusort {

inline constexpr u64 kMaxLz4HeaderBytes = 19;

/// The header of a frame that is not skippable.
struct Lz4Header {
  u64 size = 0;
  u64 max_block_bytes = 0;
  bool has_block_checksums = false;
  bool has_checksum = false;
  std::optional<u64> content;

  /// A decoder holds one block as it is stored, and one decoded.
  [[nodiscard]] u64 window() const { return 2 * max_block_bytes; }
};

/// See Codec::has_magic.
[[nodiscard]] bool has_lz4_magic(Bytes head);

/// Returns nothing unless `head` starts with a whole header. liblz4 checks that it is sound.
[[nodiscard]] std::optional<Lz4Header> read_lz4_header(Bytes head);

/// The window that the first frame in `head` needs, or 0 if there is none.
[[nodiscard]] u64 first_lz4_window(Bytes head);

}  // namespace gpusort
