// XXH3 of many ranges at once, with the same results as `checksum` in run/store/checksum.hpp.
//
// XXH3 has eight accumulators. It adds each 1 KiB page of a range into them, and scrambles them
// between pages. So the sums of all pages are found in parallel, and only the scrambling is serial.
#pragma once

#include <vector>

#include "backend/executor.hpp"
#include "run/store/checksum.hpp"

namespace gpusort {

/// The steps of XXH3 for a range of more than `kMaxShortBytes`.
struct LongXxh3 {
  static constexpr u64 kMaxShortBytes = 240;
  static constexpr u32 kLanes = 8;
  static constexpr u64 kStripeBytes = 8 * kLanes;
  static constexpr u64 kPageBytes = 16 * kStripeBytes;

  const u8* secret;

  /// What the stripe at `data` adds to the accumulator `lane`.
  [[nodiscard]] GPUSORT_HD u64 term(const u8* data, u64 key_offset, u32 lane) const {
    const u64 keyed = load_little_endian(data + 8 * lane) ^ key(key_offset, lane);
    return (keyed & 0xFFFFFFFF) * (keyed >> 32) + load_little_endian(data + 8 * (lane ^ 1));
  }

  /// The last stripe of a range is its last 64 bytes, and may overlap the one before.
  [[nodiscard]] GPUSORT_HD u64 page_sum(ByteView range, u64 page, u32 lane) const {
    const u8* data = range.data + page * kPageBytes;
    const u64 rest = range.size - page * kPageBytes;
    u64 sum = rest <= kPageBytes ? term(range.data + range.size - kStripeBytes, 121, lane) : 0;
    const u64 stripes = min_of(rest - 1, kPageBytes) / kStripeBytes;
    for (u64 i = 0; i < stripes; ++i) sum += term(data + i * kStripeBytes, 8 * i, lane);
    return sum;
  }

  /// Returns the final accumulator. `sums` has `kLanes` values for each page.
  [[nodiscard]] GPUSORT_HD u64 fold(const u64* sums, u64 pages, u32 lane) const {
    const u64 first[kLanes] = {
        0xC2B2AE3D,         kPrime,     0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9,
        0x85EBCA77C2B2AE63, 0x85EBCA77, 0x27D4EB2F165667C5, kSmallPrime};
    const u64 scrambler = key(128, lane);
    u64 value = first[lane] + sums[lane];
    for (u64 page = 1; page < pages; ++page)
      value = (value ^ value >> 47 ^ scrambler) * kSmallPrime + sums[page * kLanes + lane];
    return value;
  }

  [[nodiscard]] GPUSORT_HD u64 digest(const u64* accumulators, u64 size) const {
    u64 hash = size * kPrime;
    for (u32 lane = 0; lane < kLanes; lane += 2) {
      const u64 a = accumulators[lane] ^ key(11, lane);
      const u64 b = accumulators[lane + 1] ^ key(11, lane + 1);
      hash += a * b ^ multiply_high(a, b);
    }
    hash = (hash ^ hash >> 37) * 0x165667919E3779F9;
    return hash ^ hash >> 32;
  }

 private:
  static constexpr u64 kPrime = 0x9E3779B185EBCA87;
  static constexpr u64 kSmallPrime = 0x9E3779B1;

  [[nodiscard]] GPUSORT_HD u64 key(u64 offset, u32 lane) const {
    return load_little_endian(secret + offset + 8 * lane);
  }
};

template <class E>
std::vector<u64> checksum_long_ranges(E& executor, const LongXxh3& xxh3,
                                      const std::vector<ByteView>& list) {
  constexpr u32 kLanes = LongXxh3::kLanes;
  const Arena::Scope scope(executor.workspace());
  const u64 count = list.size();
  std::vector<u64> pages_before = {0};
  for (const ByteView& range : list)
    pages_before.push_back(pages_before.back() + ceil_div(range.size, LongXxh3::kPageBytes));
  const ByteView* ranges = stash(executor, list.data(), count);
  const u64* firsts = stash(executor, pages_before.data(), count + 1);
  u64* sums = executor.workspace().template take<u64>(pages_before.back() * kLanes);
  u64* hashes = executor.workspace().template take<u64>(count);

  executor.for_each(pages_before.back() * kLanes, [=] GPUSORT_HD(u64 i) {
    const u64 page = i / kLanes;
    const u64 range = partition_point<u64>(1, count, [&](u64 j) { return firsts[j] <= page; }) - 1;
    sums[i] = xxh3.page_sum(ranges[range], page - firsts[range], i % kLanes);
  });
  executor.for_each(count * kLanes, [=] GPUSORT_HD(u64 i) {
    const u64* first = firsts + i / kLanes;
    u64* own = sums + first[0] * kLanes;
    own[i % kLanes] = xxh3.fold(own, first[1] - first[0], i % kLanes);
  });
  executor.for_each(count, [=] GPUSORT_HD(u64 i) {
    hashes[i] = xxh3.digest(sums + firsts[i] * kLanes, ranges[i].size);
  });
  return fetch_all(executor, hashes, count);
}

/// XXH3 has other steps for short ranges. Those are rare, and go to the host in one copy.
template <class E>
std::vector<u64> checksum_short_ranges(E& executor, const std::vector<ByteView>& list) {
  constexpr u64 kStride = LongXxh3::kMaxShortBytes;
  const Arena::Scope scope(executor.workspace());
  const ByteView* ranges = stash(executor, list.data(), list.size());
  u8* joined = executor.workspace().template take<u8>(list.size() * kStride);
  executor.for_each(list.size() * kStride, [=] GPUSORT_HD(u64 i) {
    const ByteView range = ranges[i / kStride];
    joined[i] = i % kStride < range.size ? range.data[i % kStride] : 0;
  });
  const std::vector<u8> bytes = fetch_all(executor, joined, list.size() * kStride);
  std::vector<u64> hashes(list.size());
  for (u64 i = 0; i < list.size(); ++i) hashes[i] = checksum({&bytes[i * kStride], list[i].size});
  return hashes;
}

/// Returns the checksum of each of `ranges`. `secret` is a copy of `checksum_secret()` in the
/// backend's memory. It takes a sixteenth of the ranges' size of the workspace, and 256 bytes for
/// each.
template <class E>
std::vector<u64> checksum_ranges(E& executor, const u8* secret, std::span<const ByteView> ranges) {
  const auto is_long = [](const ByteView& range) { return range.size > LongXxh3::kMaxShortBytes; };
  std::vector<ByteView> long_ones;
  std::vector<ByteView> short_ones;
  for (const ByteView& range : ranges) (is_long(range) ? long_ones : short_ones).push_back(range);
  const std::vector<u64> of_long =
      long_ones.empty() ? std::vector<u64>() : checksum_long_ranges(executor, {secret}, long_ones);
  const std::vector<u64> of_short = checksum_short_ranges(executor, short_ones);

  std::vector<u64> hashes;
  hashes.reserve(ranges.size());
  for (u64 i = 0, j = 0; const ByteView& range : ranges)
    hashes.push_back(is_long(range) ? of_long[i++] : of_short[j++]);
  return hashes;
}

}  // namespace gpusort
