#pragma once

#include <optional>

#include "base/types.hpp"

namespace gpusort {

inline constexpr u64 kMaxZstdHeaderBytes = 18;
/// No decoder takes a larger window, so one is a sign of damage.
inline constexpr u64 kMaxZstdWindow = 2 * kGiB;

/// See RFC 8878.
struct ZstdHeader {
  u64 size = 0;  ///< The header's size, or the whole size of a skippable frame.
  bool is_skippable = false;
  bool has_checksum = false;
  u64 window = 0;
  std::optional<u64> content;
};

/// Whether `head` starts like a frame or a skippable frame.
[[nodiscard]] bool has_zstd_magic(Bytes head);

/// Returns nothing unless `head` starts with a whole header.
[[nodiscard]] std::optional<ZstdHeader> read_zstd_header(Bytes head);

/// The window that the first frame in `head` needs, or 0 if there is no sound one.
[[nodiscard]] u64 first_zstd_window(Bytes head);

}  // namespace gpusort
