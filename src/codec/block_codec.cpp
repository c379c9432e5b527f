#include "codec/block_codec.hpp"

#include <zstd.h>

#include <new>

namespace gpusort {

void BlockCodec::Free::operator()(ZSTD_CCtx* context) const { ZSTD_freeCCtx(context); }
void BlockCodec::Free::operator()(ZSTD_DCtx* context) const { ZSTD_freeDCtx(context); }

std::optional<u64> BlockCodec::compress(Bytes source, MutableBytes target,
                                        const ZstdSettings& settings) {
  if (!compressor_) compressor_.reset(ZSTD_createCCtx());
  if (!compressor_) throw std::bad_alloc();
  ZSTD_CCtx* context = compressor_.get();
  ZSTD_CCtx_reset(context, ZSTD_reset_session_only);  // The last frame may not have fitted.
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, settings.level);
  ZSTD_CCtx_setParameter(context, ZSTD_c_hashLog, settings.hash_bits);
  ZSTD_CCtx_setParameter(context, ZSTD_c_minMatch, settings.min_match);
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, settings.checksum ? 1 : 0);
  const std::size_t size =
      ZSTD_compress2(context, target.data(), target.size(), source.data(), source.size());
  return ZSTD_isError(size) != 0 ? std::nullopt : std::optional<u64>(size);
}

bool BlockCodec::decompress(Bytes frame, MutableBytes target) {
  if (!decompressor_) decompressor_.reset(ZSTD_createDCtx());
  if (!decompressor_) throw std::bad_alloc();
  return ZSTD_decompressDCtx(decompressor_.get(), target.data(), target.size(), frame.data(),
                             frame.size()) == target.size();
}

}  // namespace gpusort
