#include "codec/lz4/lz4_header.hpp"

#include "codec/framing.hpp"
#include "codec/lz4/lz4.hpp"

namespace gpusort {

bool has_lz4_magic(Bytes head) {
  const std::string_view text = as_text(after_skippable_frames(head));
  return text.starts_with(kLz4Magic) || text.starts_with(kLz4LegacyMagic);
}

std::optional<Lz4Header> read_lz4_header(Bytes head) {
  constexpr u64 kLeastBytes = 7;
  if (head.size() < kLeastBytes || !starts_like(head, kLz4Magic)) return std::nullopt;
  const u8 flags = head[4];
  const u64 content_bytes = (flags & 8) != 0 ? 8 : 0;
  const u64 dictionary_bytes = (flags & 1) != 0 ? 4 : 0;
  Lz4Header header{.size = kLeastBytes + content_bytes + dictionary_bytes,
                   .max_block_bytes = u64{256} << 2 * (head[5] >> 4 & 7),
                   .has_block_checksums = (flags & 16) != 0,
                   .has_checksum = (flags & 4) != 0};
  if (head.size() < header.size) return std::nullopt;
  // To liblz4, a size of 0 means that it is not known.
  if (const u64 content = little_endian(head.subspan(6, content_bytes))) header.content = content;
  return header;
}

u64 first_lz4_window(Bytes head) {
  return read_lz4_header(after_skippable_frames(head)).value_or(Lz4Header{}).window();
}

}  // namespace gpusort
