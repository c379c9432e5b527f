#include "codec/zstd/zstd_header.hpp"

#include <algorithm>
#include <array>

#include "codec/framing.hpp"
#include "codec/zstd/zstd.hpp"

namespace gpusort {

bool has_zstd_magic(Bytes head) {
  return has_skippable_magic(head) || as_text(head).starts_with(kZstdMagic);
}

std::optional<ZstdHeader> read_zstd_header(Bytes head) {
  if (const u64 size = skippable_size(head)) return ZstdHeader{.size = size, .is_skippable = true};
  if (head.size() < 8 || !as_text(head).starts_with(kZstdMagic)) return std::nullopt;
  const u8 flags = head[4];
  const bool has_window = (flags & 0x20) == 0;
  const u64 dictionary_bytes = std::array{0, 1, 2, 4}[flags & 3];
  const u64 content_bytes = std::array{has_window ? 0 : 1, 2, 4, 8}[flags >> 6];
  ZstdHeader header{.size = (has_window ? 6 : 5) + dictionary_bytes + content_bytes,
                    .has_checksum = (flags & 4) != 0};
  if (head.size() < header.size) return std::nullopt;
  if (content_bytes > 0) {
    header.content =
        little_endian(head.first(header.size).last(content_bytes)) + (content_bytes == 2 ? 256 : 0);
  }
  const u64 window = has_window ? (u64{8} + (head[5] & 7)) << (7 + (head[5] >> 3)) : kUnlimited;
  header.window = std::min(window, header.content.value_or(kUnlimited));
  return header;
}

u64 first_zstd_window(Bytes head) {
  const std::optional<ZstdHeader> header = read_zstd_header(after_skippable_frames(head));
  return header && header->window <= kMaxZstdWindow ? header->window : 0;
}

}  // namespace gpusort
