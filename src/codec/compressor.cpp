#include "codec/compressor.hpp"

#include <libdeflate.h>
#include <zstd.h>

#include <algorithm>

#include "base/errors.hpp"
#include "codec/markers.hpp"
#include "codec/zstd_header.hpp"

namespace gpusort {
namespace {

constexpr int kUsualZstdLevel = 3;
constexpr int kUsualGzipLevel = 6;
/// So much fits in a member's 64 KiB even if it does not shrink.
constexpr u64 kBgzfPartBytes = 0xFF00;

}  // namespace

void Compressor::check_level(Compression format, int level) {
  const int highest = format == Compression::kZstd ? 19 : 12;
  if (level >= 0 && level <= highest) return;
  throw Error(ErrorCode::kInvalidArgument, "a compression level of " + std::to_string(level) +
                                               " is not from 1 to " + std::to_string(highest));
}

u64 Compressor::worker_bytes(Compression format, int level, u64 frame_bytes) {
  if (format == Compression::kGzip) return level < 10 ? kMiB : 10 * kMiB;
  const u64 tables = level <= kUsualZstdLevel ? std::min(16 * frame_bytes, kMiB) : 16 * frame_bytes;
  return frame_bytes + tables + 512 * kKiB;
}

void Compressor::FreeDeflate::operator()(libdeflate_compressor* state) const {
  libdeflate_free_compressor(state);
}

Compressor::Compressor(Compression format, int level, u64 frame_bytes, unsigned workers)
    : is_zstd_(format == Compression::kZstd),
      level_(level != 0 ? level
             : is_zstd_ ? kUsualZstdLevel
                        : kUsualGzipLevel),
      part_bytes_(is_zstd_ ? frame_bytes : kBgzfPartBytes),
      workers_(std::vector<Worker>(workers)) {}

std::vector<u8> Compressor::compress(Bytes piece) {
  const ObjectPool<Worker>::Handle worker = workers_.take();
  std::vector<u8> result;
  do {
    const Bytes part = piece.first(std::min<u64>(piece.size(), part_bytes_));
    const Bytes made = is_zstd_ ? make_frame(*worker, part) : make_member(*worker, part);
    // The first part tells about how much room all will take.
    if (result.empty())
      result.reserve((made.size() + made.size() / 16) * ceil_div(piece.size(), part_bytes_));
    result.insert(result.end(), made.begin(), made.end());
    piece = piece.subspan(part.size());
  } while (!piece.empty());
  return result;
}

Bytes Compressor::make_frame(Worker& worker, Bytes part) const {
  constexpr u64 kGap = markers::kZstdPromise.size();
  worker.scratch.resize(std::max(worker.scratch.size(), kGap + ZSTD_compressBound(part.size())));
  const MutableBytes frame = MutableBytes(worker.scratch).subspan(kGap);
  const std::optional<u64> size =
      worker.zstd.compress(part, frame, {.level = level_, .checksum = true});
  const std::optional<ZstdHeader> header = read_zstd_header(frame);
  if (!size || !header) throw std::bad_alloc();  // There was room for the frame.
  std::memmove(worker.scratch.data(), frame.data(), header->size);
  std::ranges::copy(as_bytes(markers::kZstdPromise), worker.scratch.data() + header->size);
  return Bytes(worker.scratch).first(kGap + *size);
}

Bytes Compressor::make_member(Worker& worker, Bytes part) const {
  constexpr u64 kHeaderBytes = markers::kBgzfHeader.size() + 2;
  constexpr u64 kTrailerBytes = 8;
  if (!worker.deflate) worker.deflate.reset(libdeflate_alloc_compressor(level_));
  if (!worker.deflate) throw std::bad_alloc();
  worker.scratch.resize(64 * kKiB);
  const u64 body = libdeflate_deflate_compress(
      worker.deflate.get(), part.data(), part.size(), worker.scratch.data() + kHeaderBytes,
      worker.scratch.size() - kHeaderBytes - kTrailerBytes);
  expect(body > 0, "a BGZF member has room for its part");

  const MutableBytes member =
      MutableBytes(worker.scratch).first(kHeaderBytes + body + kTrailerBytes);
  std::ranges::copy(as_bytes(markers::kBgzfHeader), member.begin());
  put_little_endian(member.first(kHeaderBytes).last(2), member.size() - 1);
  put_little_endian(member.last(kTrailerBytes),
                    u64{part.size()} << 32 | libdeflate_crc32(0, part.data(), part.size()));
  return member;
}

std::string Compressor::end_marker() const {
  return is_zstd_ ? std::string(markers::kZstdEnd)
                  : std::string(markers::kBgzfHeader).append(markers::kBgzfEnd);
}

}  // namespace gpusort
