// Every codec of the table, read back in pieces of any size.
#include "codec/codec.hpp"

#include <gtest/gtest.h>
#include <libdeflate.h>
#include <zstd.h>

#include <algorithm>
#include <random>

#include "codec/compressor.hpp"
#include "codec/crc.hpp"
#include "codec/decoder.hpp"
#include "gpusort/error.hpp"

namespace gpusort {
namespace {

/// Hands out its bytes in pieces of at most `piece_bytes`, as a pipe may.
class Trickle final : public ByteStream {
 public:
  Trickle(Bytes bytes, u64 piece_bytes) : rest_(bytes), piece_bytes_(piece_bytes) {}

  u64 read(MutableBytes target) override {
    return take_front(rest_, target.first(std::min<u64>(target.size(), piece_bytes_)));
  }

 private:
  Bytes rest_;
  const u64 piece_bytes_;
};

/// Stretches of digits, of one repeated byte and of noise, which make blocks of different kinds.
std::string mixed_data(u64 size) {
  std::mt19937 random(size);
  std::string data;
  while (data.size() < size) {
    const u64 kind = random() % 3;
    for (u64 left = random() % (size / 4 + 2); left > 0; --left)
      data += static_cast<char>(kind == 0 ? '0' + random() % 10 : kind == 1 ? 'x' : random());
  }
  return data.substr(0, size);
}

std::string our_output(const Codec& codec, const std::string& data, u64 frame_bytes) {
  Compressor compressor({codec, 0}, frame_bytes, 1);
  return std::string(as_text(compressor.compress(as_bytes(data)))).append(codec.end_marker);
}

std::string gzip_member(const std::string& data, int level) {
  libdeflate_compressor* deflate = libdeflate_alloc_compressor(level);
  std::string member(libdeflate_gzip_compress_bound(deflate, data.size()), '\0');
  member.resize(
      libdeflate_gzip_compress(deflate, data.data(), data.size(), member.data(), member.size()));
  libdeflate_free_compressor(deflate);
  return member;
}

struct Decoding {
  u64 stored_piece = kMiB;
  u64 decoded_piece = kMiB;
  DecoderBudget budget{64 * kMiB};
};

std::string decoded(const Codec& codec, std::string_view stored, const Decoding& how = {}) {
  const std::unique_ptr<ByteStream> decoder = make_decoder(
      codec, std::make_unique<Trickle>(as_bytes(stored), how.stored_piece), "in", how.budget);
  std::string data;
  std::vector<u8> piece(how.decoded_piece);
  while (const u64 count = decoder->read(piece)) data += as_text(Bytes(piece).first(count));
  return data;
}

class EveryCodec : public testing::TestWithParam<const Codec*> {
 protected:
  const Codec& codec = *GetParam();
};

TEST_P(EveryCodec, ReadsWhatItWrote) {
  for (const u64 size : {0, 1, 1000, 700'000}) {
    const std::string data = mixed_data(size);
    const std::string stored = our_output(codec, data, 300'000);
    EXPECT_EQ(codec_with_magic(as_bytes(stored).first(kMagicBytes)), &codec);
    // The first budget is too small to decode large frames whole, so they are streamed.
    const u64 least = kDecoderBytes + codec.first_window(as_bytes(stored));
    DecoderThreads threads(3);
    for (const DecoderBudget& budget :
         {DecoderBudget{least}, {.bytes = 64 * kMiB, .threads = &threads}}) {
      EXPECT_TRUE(decoded(codec, stored, {1, 4099, budget}) == data) << size;
      EXPECT_TRUE(decoded(codec, stored + stored, {4099, 7, budget}) == data + data) << size;
    }
  }
}

TEST_P(EveryCodec, RefusesItsOutputCutAtAnyByte) {
  const std::string stored = our_output(codec, mixed_data(900), 300);
  for (u64 size = 1; size < stored.size(); ++size)
    EXPECT_THROW(decoded(codec, stored.substr(0, size), {.decoded_piece = 99}), Error) << size;
}

TEST_P(EveryCodec, NeverDecodesAFlippedBitToOtherData) {
  const std::string data = mixed_data(300);
  const std::string stored = our_output(codec, data, 200);
  for (u64 bit = 0; bit < 8 * stored.size(); ++bit) {
    std::string damaged = stored;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
    try {
      EXPECT_TRUE(decoded(codec, damaged, {.decoded_piece = 99}) == data) << bit;
    } catch (const Error& failure) {
      EXPECT_NE(failure.code(), ErrorCode::kInternal) << bit;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Codecs, EveryCodec,
                         testing::ValuesIn(all_codecs().begin(), all_codecs().end()),
                         [](const auto& test) { return test.param->name; });

TEST(GzipMembers, MayEndAnywhereInAPiece) {
  std::string data;
  std::string stored;
  for (const u64 size : {0, 1, 2, 9, 100, 5000, 70'000}) {
    for (const int level : {0, 1, 9}) {
      data += mixed_data(size);
      stored += gzip_member(mixed_data(size), level);
    }
  }
  for (u64 stored_piece = 1; stored_piece < 40; ++stored_piece) {
    for (const u64 decoded_piece : {u64{13}, kMiB}) {
      EXPECT_TRUE(decoded(*codec_of(Compression::kGzip), stored, {stored_piece, decoded_piece}) ==
                  data)
          << stored_piece << ' ' << decoded_piece;
    }
  }
}

/// What a GPU makes of a chunk: a zstd frame, or a bare deflate stream.
std::string compressed_chunk(Chunking::Algorithm algorithm, const std::string& data) {
  if (algorithm == Chunking::Algorithm::kDeflate) {
    constexpr u64 kHeaderBytes = 10;
    constexpr u64 kTrailerBytes = 8;
    const std::string member = gzip_member(data, 1);
    return member.substr(kHeaderBytes, member.size() - kHeaderBytes - kTrailerBytes);
  }
  std::string frame(ZSTD_compressBound(data.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), data.data(), data.size(), 1));
  return frame;
}

std::string frame_of_chunk(const Chunking& chunking, const std::string& data) {
  const std::string compressed = compressed_chunk(chunking.algorithm, data);
  CompressedChunk chunk{static_cast<u32>(data.size()), chunking.checksum(as_bytes(data)),
                        static_cast<u32>(compressed.size())};
  std::ranges::copy(compressed.substr(0, sizeof chunk.head), chunk.head);
  const ChunkFrame frame = chunking.frame(chunk);
  return std::string(as_text({frame.front, frame.front_size}))
      .append(frame.is_raw ? data : compressed, frame.body_offset, frame.body_size)
      .append(as_text({frame.back, frame.back_size}));
}

TEST(Chunks, BecomeFramesThatBarelyGrow) {
  for (const Compression id : {Compression::kZstd, Compression::kGzip}) {
    const Codec& codec = *codec_of(id);
    const u64 most = codec.chunking->chunk_bytes;
    std::string noise(most, '\0');
    std::ranges::generate(
        noise, [random = std::mt19937(most)]() mutable { return static_cast<char>(random()); });
    for (const std::string& data : {mixed_data(1), mixed_data(300), mixed_data(most), noise}) {
      const std::string frame = frame_of_chunk(*codec.chunking, data);
      EXPECT_LE(frame.size(), data.size() + Chunking::kMaxGrowth);
      EXPECT_TRUE(decoded(codec, std::string(frame).append(codec.end_marker)) == data);
      EXPECT_THROW(decoded(codec, frame), Error) << "the end marker is missing";
    }
  }
}

TEST(PiecewiseCrc, EqualsTheCrcOfTheWhole) {
  std::string data = mixed_data(3'000'000);
  PiecewiseCrc crc;
  u64 end = data.size();
  for (const u64 begin : {2'999'999, 1'234'567, 65'536, 1, 0}) {
    crc.add(begin, as_bytes(data).subspan(begin, end - begin));
    end = begin;
  }
  EXPECT_EQ(crc.value(), libdeflate_crc32(0, data.data(), data.size()));

  crc.replace_front(as_bytes(data).first(5), as_bytes("front"), data.size());
  data.replace(0, 5, "front");
  EXPECT_EQ(crc.value(), libdeflate_crc32(0, data.data(), data.size()));
}

}  // namespace
}  // namespace gpusort
