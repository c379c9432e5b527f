#include "codec/codec.hpp"

#include <algorithm>
#include <array>

#include "codec/bzip2/bzip2.hpp"
#include "codec/gzip/gzip.hpp"
#include "codec/lz4/lz4.hpp"
#include "codec/xz/xz.hpp"
#include "codec/zstd/zstd.hpp"

namespace gpusort {
namespace {

/// LZ4 comes before zstd, which claims every stream that starts with a skippable frame.
constexpr std::array kCodecs = {&kGzipCodec, &kBzip2Codec, &kXzCodec, &kLz4Codec, &kZstdCodec};

template <class Predicate>
const Codec* find_codec(const Predicate& fits) {
  const auto found = std::ranges::find_if(kCodecs, fits);
  return found != kCodecs.end() ? *found : nullptr;
}

}  // namespace

std::span<const Codec* const> all_codecs() { return kCodecs; }

const Codec* codec_of(Compression id) {
  return find_codec([&](const Codec* codec) { return codec->id == id; });
}

const Codec* codec_with_magic(Bytes head) {
  if (head.size() < kMinMagicBytes) return nullptr;
  return find_codec([&](const Codec* codec) { return codec->has_magic(head); });
}

const Codec* codec_with_suffix(std::string_view path) {
  return find_codec([&](const Codec* codec) {
    return path.ends_with(codec->suffix) ||
           (!codec->other_suffix.empty() && path.ends_with(codec->other_suffix));
  });
}

const char* foreign_compressor(Bytes head) {
  const std::string_view text = as_text(head);
  return text.starts_with("LZIP\1") ? "lzip" : text.starts_with("\x89LZO") ? "lzop" : nullptr;
}

}  // namespace gpusort
