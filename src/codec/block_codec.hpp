#pragma once

#include <memory>
#include <optional>

#include "base/types.hpp"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace gpusort {

/// A field that is 0 keeps the level's own value.
struct ZstdSettings {
  int level = 0;
  int hash_bits = 0;
  int min_match = 0;
  bool checksum = false;
};

/// Compresses and decompresses whole zstd frames. Each zstd context is created on first use and
/// kept between calls. One thread at a time.
class BlockCodec {
 public:
  /// Returns the frame's size, or nothing if it does not fit in `target`.
  [[nodiscard]] std::optional<u64> compress(Bytes source, MutableBytes target,
                                            const ZstdSettings& settings);
  /// Returns whether `frame` is sound and fills `target` exactly.
  [[nodiscard]] bool decompress(Bytes frame, MutableBytes target);

 private:
  struct Free {
    void operator()(ZSTD_CCtx_s* context) const;
    void operator()(ZSTD_DCtx_s* context) const;
  };

  std::unique_ptr<ZSTD_CCtx_s, Free> compressor_;
  std::unique_ptr<ZSTD_DCtx_s, Free> decompressor_;
};

}  // namespace gpusort
