#include <algorithm>

#include "gpu/chunk_compressor.hpp"
#include "gpu/gpu_backend.hpp"
#include "pipeline/resources.hpp"
#include "plan/tuning.hpp"
#include "run/store/checksum.hpp"
#include "support/host_trays.hpp"
#include "support/support.hpp"

namespace gpusort::test {
namespace {

/// A tray of the GPU, or else of host threads, and some more of the same backend's memory.
class Trays : public BackendTest {
 protected:
  static constexpr u64 kBytes = 8 * kMiB;

  void SetUp() override {
    BackendTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    const bool on_gpu = GetParam() == BackendChoice::kGpu;
    Budget budget{.host_bytes = kGiB, .threads = 2};
    if (on_gpu) budget.gpu_bytes = std::min(start_gpu(), 16 * kGiB);
    plan = make_plan(budget, {.sample = {100, 1, 0}});
    resources = std::make_unique<Resources>(plan, meter, clock);
    tray = on_gpu ? std::move(backend().make_trays(plan).front())
                  : make_host_tray(backend().make_region(kBytes), make_host_coder(),
                                   resources->pool(), clock);
    load = backend().make_region(kBytes);
    load->commit(kBytes);
  }

  Backend& backend() { return *resources->backends().front(); }

  std::string fetched(const u8* source, u64 size) {
    std::string bytes(size, '\0');
    backend().copy(reinterpret_cast<u8*>(bytes.data()), source, size);
    return bytes;
  }

  /// Packs `parts` as an extent each. Their places are offsets in the tray.
  std::vector<Extent> packed(const std::vector<std::string>& parts, Packing codec) {
    backend().upload(tray->data(), as_bytes(join(parts)));
    std::vector<Extent> extents(parts.size());
    std::vector<Extent*> pointers;
    for (const std::string& part : parts) {
      pointers.push_back(&extents[pointers.size()]);
      pointers.back()->raw_size = part.size();
    }
    tray->pack(pointers, codec);
    for (u64 offset = 0; Extent & extent : extents)
      extent.place.offset = std::exchange(offset, offset + extent.place.size);
    return extents;
  }

  /// Unpacks them side by side, to an odd address.
  std::optional<Place> unpack(const std::vector<Extent>& extents) {
    std::vector<Delivery> deliveries;
    for (u8* target = load->data() + 3; const Extent& extent : extents) {
      deliveries.push_back({extent, tray->data() + extent.place.offset, target});
      target += extent.raw_size;
    }
    return tray->unpack(deliveries);
  }

  Plan plan;
  MemoryMeter meter;
  StageClock clock;
  std::unique_ptr<Resources> resources;
  std::unique_ptr<Tray> tray;
  std::unique_ptr<Region> load;
};

TEST_P(Trays, ChecksumsAreThoseOfTheHost) {
  Random random(1);
  std::vector<std::string> parts;
  for (u64 size = 1; size < 1200; ++size) parts.push_back(random.bytes(size));
  for (const u64 size : {2047, 2048, 2049, 2112, 65'536, 524'288})
    parts.push_back(random.bytes(size));
  const std::vector<Extent> extents = packed(parts, Packing::kRaw);
  for (u64 i = 0; i < parts.size(); ++i)
    ASSERT_EQ(extents[i].checksum, checksum(as_bytes(parts[i]))) << parts[i].size();
}

TEST_P(Trays, EachCodecShrinksWhatItCanAndNoticesDamage) {
  Random random(2);
  std::vector<std::string> parts;
  for (int i = 0; i < 100; ++i) {
    const u64 size = 1 + random.below(random.pick<u64>({20, 3000, 65'536}));
    parts.push_back(i % 3 == 0 ? random.bytes(size) : random.text(size, i % 3 == 1 ? "01" : "z"));
  }
  for (const Packing codec : {Packing::kRaw, Packing::kZstd, Packing::kAns}) {
    if (codec != Packing::kRaw && !tray->has_codec(codec)) {
      ASSERT_FALSE(has_nvcomp() && plan.coder_bytes == tuning::kMaxCoderBytes);
      continue;
    }
    const std::vector<Extent> extents = packed(parts, codec);
    for (u64 i = 0; i < parts.size(); ++i) {
      const Extent& extent = extents[i];
      EXPECT_EQ(extent.checksum,
                checksum(as_bytes(fetched(tray->data() + extent.place.offset, extent.place.size))));
      EXPECT_EQ(extent.packing == Packing::kRaw, extent.place.size == extent.raw_size);
      if (parts[i].size() < 20'000) continue;
      EXPECT_EQ(extent.packing, i % 3 == 0 ? Packing::kRaw : codec);
    }
    EXPECT_FALSE(unpack(extents));
    EXPECT_TRUE(same_bytes(fetched(load->data() + 3, join(parts).size()), join(parts)));

    const Place& place = extents[random.below(extents.size())].place;
    u8* victim = tray->data() + place.offset + random.below(place.size);
    std::string byte = fetched(victim, 1);
    byte[0] ^= 4;
    backend().upload(victim, as_bytes(byte));
    EXPECT_EQ(unpack(extents).value_or(Place{.offset = kUnlimited}).offset, place.offset);
  }
}

GPUSORT_ON_BOTH_BACKENDS(Trays);

}  // namespace
}  // namespace gpusort::test
