// The tiers of the spill store, and the choice of a codec for them.
#include <algorithm>
#include <array>

#include "run/codec_chooser.hpp"
#include "run/compression_governor.hpp"
#include "run/store/memory_tier.hpp"
#include "support/support.hpp"

namespace gpusort::test {
namespace {

TEST(MemoryTier, GivesItsMemoryBackAndStillHasEveryByte) {
  const Scratch scratch;
  MemoryMeter meter;
  meter.set_limits(8 * kMiB, 8 * kMiB);
  MemoryTier tier(meter, 16 * kMiB, scratch.folder());
  const std::string piece = Random(4).bytes(1'500'000);
  const Bytes bytes(reinterpret_cast<const u8*>(piece.data()), piece.size());
  u64 pieces = 0;
  while (tier.try_append(bytes)) ++pieces;
  ASSERT_EQ(pieces, 5);
  EXPECT_EQ(tier.bytes_written(), 0);

  for (const u64 needed : {3 * kMiB, 5 * kMiB}) {
    meter.add(needed);
    EXPECT_FALSE(tier.try_append(bytes.first(1)));
    for (u64 i = 0; i < pieces; ++i) {
      std::vector<u8> found(bytes.size());
      tier.read(i * bytes.size(), found);
      EXPECT_TRUE(std::ranges::equal(found, bytes));
    }
  }
  EXPECT_EQ(tier.bytes_written(), pieces * bytes.size());
  EXPECT_EQ(meter.peak(), 8 * kMiB);
}

/// The share of blocks that get compressed, at 400 MB/s on each thread.
double share_compressed(double ratio, double storage_rate, unsigned threads) {
  CompressionGovernor governor(SpillCompression::kAuto, threads);
  int count = 0;
  for (int block = 0; block < 1000; ++block) {
    if (!governor.should_compress(1 / storage_rate)) continue;
    governor.observe(400'000, static_cast<u64>(400'000 * ratio), 1e-3);
    ++count;
  }
  return count / 1000.0;
}

TEST(CompressionGovernor, CompressesOnlyWhileThatIsFaster) {
  EXPECT_EQ(share_compressed(0.4, 2e9, 16), 1);
  EXPECT_EQ(share_compressed(0.4, 1e8, 1), 1);
  EXPECT_LT(share_compressed(1.0, 1e8, 16), 0.005);
  EXPECT_LT(share_compressed(0.4, 20e9, 16), 0.005);
  EXPECT_LT(share_compressed(0.4, 2e9, 2), 0.005);
}

TEST(CodecChooser, TakesTheCodecThatMeasuresFastest) {
  constexpr std::array kBoth = {Packing::kZstd, Packing::kAns};
  constexpr double kDisk = 1 / 1e9;
  constexpr double kArray = 1 / 25e9;
  CodecChooser chooser;
  chooser.sample(0.99);
  EXPECT_FALSE(chooser.may_shrink());
  chooser.sample(0.3);
  EXPECT_EQ(chooser.choose(kBoth, kDisk), Packing::kZstd);
  EXPECT_EQ(chooser.choose(kBoth, kArray), Packing::kAns);
  EXPECT_EQ(chooser.choose(std::span(kBoth).first(1), kArray), Packing::kRaw);

  for (int tray = 0; tray < 8; ++tray) {
    chooser.observe(Packing::kZstd, 100 * kMiB, 30 * kMiB, 0.5);
    chooser.observe(Packing::kAns, 100 * kMiB, 50 * kMiB, 0.001);
  }
  EXPECT_EQ(chooser.choose(kBoth, kDisk), Packing::kAns);
  for (int tray = 0; tray < 16; ++tray)
    chooser.observe(Packing::kAns, 100 * kMiB, 99 * kMiB, 0.001);
  EXPECT_EQ(chooser.choose(kBoth, kDisk), Packing::kRaw);
}

TEST(UnusedRanges, KeepsTheEndsOfPagesUntilTheyAreWhole) {
  UnusedRanges unused;
  unused.add({.offset = 150, .size = 200});
  const std::vector<Place> first = unused.take(100);
  ASSERT_EQ(first.size(), 1U);
  EXPECT_EQ(std::pair(first[0].offset, first[0].size), std::pair(u64{200}, u64{100}));
  unused.add({.offset = 350, .size = 50});
  const std::vector<Place> second = unused.take(100);
  ASSERT_EQ(second.size(), 1U);
  EXPECT_EQ(std::pair(second[0].offset, second[0].size), std::pair(u64{300}, u64{100}));
  EXPECT_EQ(unused.take(1).at(0).offset, 150U);
}

}  // namespace
}  // namespace gpusort::test
