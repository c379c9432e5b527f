#include "codec/xz/xz_header.hpp"

#include <lzma.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <new>

#include "codec/xz/xz.hpp"

namespace gpusort {
namespace {

std::optional<XzHeader::Sizes> sizes_of(const lzma_block& block) {
  if (block.compressed_size == LZMA_VLI_UNKNOWN || block.uncompressed_size == LZMA_VLI_UNKNOWN)
    return std::nullopt;
  // An index holds a zero, the count of blocks, two sizes for each, padding, and a CRC-32.
  const u64 record_bytes =
      lzma_vli_size(lzma_block_unpadded_size(&block)) + lzma_vli_size(block.uncompressed_size);
  const u64 index_bytes = round_up(2 + record_bytes, 4) + 4;
  const u64 block_end = LZMA_STREAM_HEADER_SIZE + lzma_block_total_size(&block);
  return {{block.uncompressed_size, block_end, block_end + index_bytes + LZMA_STREAM_HEADER_SIZE}};
}

}  // namespace

std::optional<XzHeader> read_xz_header(Bytes head) {
  lzma_stream_flags flags{};
  if (head.size() <= LZMA_STREAM_HEADER_SIZE ||
      lzma_stream_header_decode(&flags, head.data()) != LZMA_OK) {
    return std::nullopt;
  }
  const Bytes rest = head.subspan(LZMA_STREAM_HEADER_SIZE);
  if (rest.front() == 0) return XzHeader{.is_empty = true};

  std::array<lzma_filter, LZMA_FILTERS_MAX + 1> filters{};
  lzma_block block{.header_size = lzma_block_header_size_decode(rest.front()),
                   .check = flags.check,
                   .filters = filters.data()};
  if (rest.size() < block.header_size) return std::nullopt;
  const lzma_ret result = lzma_block_header_decode(&block, nullptr, rest.data());
  if (result == LZMA_MEM_ERROR) throw std::bad_alloc();
  if (result != LZMA_OK) return std::nullopt;

  XzHeader header{.block_header_bytes = block.header_size, .sizes = sizes_of(block)};
  for (const lzma_filter& filter : filters) {
    if (filter.id == LZMA_FILTER_LZMA2)
      header.window = static_cast<const lzma_options_lzma*>(filter.options)->dict_size;
    std::free(filter.options);
  }
  return header;
}

u64 first_xz_window(Bytes head) {
  std::optional<XzHeader> header;
  while ((header = read_xz_header(head)) && header->is_empty)
    head = head.subspan(std::min(kXzEnd.size(), head.size()));  // All empty streams have one size.
  return header ? header->window : 0;
}

}  // namespace gpusort
