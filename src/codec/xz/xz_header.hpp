#pragma once

#include <optional>

#include "base/types.hpp"

namespace gpusort {

/// The most that the headers of a stream and of its first block take.
inline constexpr u64 kMaxXzHeaderBytes = 12 + kKiB;

/// What the headers of a stream and of its first block say.
struct XzHeader {
  struct Sizes {
    u64 content = 0;
    u64 block_end = 0;
    u64 stream_end = 0;  ///< If the first block is the only one.
  };

  bool is_empty = false;  ///< The stream has no block.
  u64 block_header_bytes = 0;
  u64 window = 0;
  std::optional<Sizes> sizes;
};

/// Returns nothing unless `head` starts with whole and sound headers.
[[nodiscard]] std::optional<XzHeader> read_xz_header(Bytes head);

/// The window that the first block in `head` needs, or 0 if there is no sound one.
[[nodiscard]] u64 first_xz_window(Bytes head);

}  // namespace gpusort
