// An xz stream is a header, any number of blocks, an index of their sizes, and a footer.
#pragma once

#include <lzma.h>

#include <array>

#include "base/types.hpp"

namespace gpusort {

/// Stands in place of a block's first byte after a stream's last block.
inline constexpr u8 kXzIndexIndicator = 0;

/// The decoded header of a block. liblzma's block decoder refers to it until the block ends.
class XzBlockHeader {
 public:
  /// `head` starts with the header, and is not empty. `check` is the stream's kind of checksum.
  XzBlockHeader(Bytes head, lzma_check check);
  XzBlockHeader(const XzBlockHeader&) = delete;
  XzBlockHeader& operator=(const XzBlockHeader&) = delete;
  ~XzBlockHeader();

  /// LZMA_OK if the header is sound, and LZMA_BUF_ERROR if `head` ends within it.
  [[nodiscard]] lzma_ret result() const { return result_; }
  [[nodiscard]] lzma_block& block() { return block_; }
  /// `xz -T` and our writer state both sizes of a block. `xz` on one thread states neither.
  [[nodiscard]] bool states_sizes() const;
  /// The size of the dictionary.
  [[nodiscard]] u64 window() const;

 private:
  std::array<lzma_filter, LZMA_FILTERS_MAX + 1> filters_{};
  lzma_block block_;
  lzma_ret result_;
};

/// The window that the first block in `head` needs, or 0 if there is no sound one.
[[nodiscard]] u64 first_xz_window(Bytes head);

}  // namespace gpusort
