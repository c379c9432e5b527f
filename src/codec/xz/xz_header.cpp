#include "codec/xz/xz_header.hpp"

#include <algorithm>
#include <cstdlib>

#include "codec/xz/xz.hpp"

namespace gpusort {

XzBlockHeader::XzBlockHeader(Bytes head, lzma_check check)
    : block_{.header_size = lzma_block_header_size_decode(head.front()),
             .check = check,
             .filters = filters_.data()},
      result_(head.size() < block_.header_size
                  ? LZMA_BUF_ERROR
                  : lzma_block_header_decode(&block_, nullptr, head.data())) {}

XzBlockHeader::~XzBlockHeader() {
  for (const lzma_filter& filter : filters_) std::free(filter.options);
}

bool XzBlockHeader::states_sizes() const {
  return block_.compressed_size != LZMA_VLI_UNKNOWN && block_.uncompressed_size != LZMA_VLI_UNKNOWN;
}

u64 XzBlockHeader::window() const {
  const auto found = std::ranges::find(filters_, LZMA_FILTER_LZMA2, &lzma_filter::id);
  if (found == filters_.end()) return 0;
  return static_cast<const lzma_options_lzma*>(found->options)->dict_size;
}

u64 first_xz_window(Bytes head) {
  lzma_stream_flags flags{};
  while (head.size() > LZMA_STREAM_HEADER_SIZE &&
         lzma_stream_header_decode(&flags, head.data()) == LZMA_OK) {
    if (head[LZMA_STREAM_HEADER_SIZE] != kXzIndexIndicator)
      return XzBlockHeader(head.subspan(LZMA_STREAM_HEADER_SIZE), flags.check).window();
    head = head.subspan(std::min(kXzEnd.size(), head.size()));  // All empty streams have one size.
  }
  return 0;
}

}  // namespace gpusort
