#include "codec/zstd/zstd_header.hpp"

#include <algorithm>
#include <array>

#include "codec/zstd/zstd.hpp"

namespace gpusort {

bool has_zstd_magic(Bytes head) {
  const std::string_view text = as_text(head);
  const bool is_skippable = head[0] >> 4 == 5 && text.substr(1).starts_with("\x2A\x4D\x18");
  return is_skippable || text.starts_with(kZstdMagic);
}

std::optional<ZstdHeader> read_zstd_header(Bytes head) {
  if (head.size() < 8 || !has_zstd_magic(head)) return std::nullopt;
  if (!as_text(head).starts_with(kZstdMagic)) {
    return ZstdHeader{.size = 8 + little_endian(head.subspan(4, 4)), .is_skippable = true};
  }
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
  std::optional<ZstdHeader> header;
  while ((header = read_zstd_header(head)) && header->is_skippable) {
    head = head.subspan(std::min<u64>(header->size, head.size()));
  }
  return header && header->window <= kMaxZstdWindow ? header->window : 0;
}

}  // namespace gpusort
