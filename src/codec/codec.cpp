#include "codec/codec.hpp"

#include <algorithm>
#include <array>

#include "codec/gzip/gzip.hpp"
#include "codec/zstd/zstd.hpp"

namespace gpusort {
namespace {

constexpr std::array kCodecs = {&kZstdCodec, &kGzipCodec};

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
  if (head.size() < kMagicBytes) return nullptr;
  return find_codec([&](const Codec* codec) { return codec->has_magic(head); });
}

const Codec* codec_with_suffix(std::string_view path) {
  return find_codec([&](const Codec* codec) { return path.ends_with(codec->suffix); });
}

const char* foreign_compressor(Bytes head) {
  const std::string_view text = as_text(head);
  if (text.starts_with("BZh") && text.find("1AY&SY") == 4) return "bzip2";
  return text.starts_with("\xFD\x37zXZ")        ? "xz"
         : text.starts_with("\x04\x22\x4D\x18") ? "lz4"
                                                : nullptr;
}

}  // namespace gpusort
