#include <algorithm>
#include <vector>

#include "base/arena.hpp"
#include "base/errors.hpp"
#include "gpu/nvcomp.hpp"
#include "gpu/regions.hpp"
#include "gpu/trays.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

/// The memory that a call takes for extents of up to `longest` raw bytes.
struct CallSizes {
  const Nvcomp& nvcomp;
  u64 longest;

  [[nodiscard]] u64 stride() const {
    std::size_t most = 0;
    check_nvcomp(nvcomp.most_compressed_bytes(longest, nvcomp.options, &most));
    return round_up(std::max(most, longest) + kReadSlack, 256);
  }

  /// Enough for either direction.
  [[nodiscard]] u64 scratch_bytes(u64 count) const {
    std::size_t packing = 0;
    std::size_t unpacking = 0;
    check_nvcomp(nvcomp.scratch_bytes(count, longest, nvcomp.options, &packing, count * longest));
    check_nvcomp(nvcomp.decoding_scratch_bytes(count, longest, {}, &unpacking, count * longest));
    return std::max(packing, unpacking);
  }

  [[nodiscard]] bool fit_in(u64 count, u64 bytes) const {
    constexpr u64 kTableBytesPerExtent = 64;
    constexpr u64 kPaddingBytes = 16 * kKiB;
    return count * (2 * stride() + kTableBytesPerExtent) + scratch_bytes(count) + kPaddingBytes <=
           bytes;
  }
};

class NvcompCoder final : public ExtentCoder {
 public:
  NvcompCoder(const Device& device, MemoryMeter& meter, u64 bytes)
      : stream_(device), meter_(meter), bytes_(bytes) {}

  bool has_codec(Packing codec) override {
    const DeviceScope scope(stream_.device());
    const Nvcomp* nvcomp = Nvcomp::find(codec);
    return nvcomp != nullptr &&
           CallSizes{*nvcomp, tuning::kGpuExtentBytes}.fit_in(tuning::kMinCodedExtents, bytes_);
  }

  Slots arrange(Packing codec, u64 count, u64 longest) override {
    const DeviceScope scope(stream_.device());
    nvcomp_ = Nvcomp::find(codec);
    longest_ = longest;
    const CallSizes sizes{*nvcomp_, longest};
    u64 calls = 1;
    for (; !sizes.fit_in(ceil_div(count, calls), bytes_); ++calls)
      expect(calls < count, "the coder has room for an extent");
    count = ceil_div(count, calls);

    if (!memory_) memory_.emplace(make_device_region(stream_, meter_, bytes_));
    call_.emplace(*memory_);
    const u64 stride = sizes.stride();
    slots_ = {count, memory_->take<u8>(count * stride), memory_->take<u8>(count * stride), stride};
    scratch_bytes_ = sizes.scratch_bytes(count);
    scratch_ = memory_->take<u8>(scratch_bytes_);
    table_ = memory_->take<u64>(kColumns * count);
    return slots_;
  }

  void compress(std::span<u64> sizes) override {
    const DeviceScope scope(stream_.device());
    send_table(sizes, sizes);
    check_nvcomp(nvcomp_->compress(column<void*>(kRaw), column<u64>(kRawSizes), longest_,
                                   slots_.count, scratch_, scratch_bytes_, column<void*>(kCoded),
                                   column<u64>(kResults), nvcomp_->options, column<int>(kStatuses),
                                   stream_.get()));
    const Results results = fetch_results();
    std::ranges::for_each(results.statuses, check_nvcomp);
    std::ranges::copy(results.sizes, sizes.begin());
  }

  std::optional<u64> decompress(std::span<const u64> sizes,
                                std::span<const u64> raw_sizes) override {
    const DeviceScope scope(stream_.device());
    send_table(sizes, raw_sizes);
    check_nvcomp(nvcomp_->decompress(column<void*>(kCoded), column<u64>(kCodedSizes),
                                     column<u64>(kRawSizes), column<u64>(kResults), slots_.count,
                                     scratch_, scratch_bytes_, column<void*>(kRaw), {},
                                     column<int>(kStatuses), stream_.get()));
    const Results results = fetch_results();
    for (u64 i = 0; i < slots_.count; ++i) {
      if (results.statuses[i] != 0 || results.sizes[i] != raw_sizes[i]) return i;
    }
    return std::nullopt;
  }

 private:
  /// The arrays that nvCOMP takes lie side by side, each with a word for every extent, so that they
  /// cross PCIe in one copy.
  enum Column : u64 { kRaw, kCoded, kRawSizes, kCodedSizes, kResults, kStatuses, kColumns };

  struct Results {
    std::vector<u64> sizes;
    std::vector<int> statuses;
  };

  template <class T>
  [[nodiscard]] T* column(Column which) const {
    return reinterpret_cast<T*>(table_ + which * slots_.count);
  }

  void send_table(std::span<const u64> sizes, std::span<const u64> raw_sizes) {
    std::vector<u64> table;
    for (const u8* first : {slots_.raw, slots_.coded}) {
      for (u64 i = 0; i < slots_.count; ++i)
        table.push_back(reinterpret_cast<std::uintptr_t>(first + i * slots_.stride));
    }
    table.insert(table.end(), raw_sizes.begin(), raw_sizes.end());
    table.insert(table.end(), sizes.begin(), sizes.end());
    table.resize(kColumns * slots_.count);
    stream_.copy(table_, table.data(), table.size() * sizeof(u64));
  }

  [[nodiscard]] Results fetch_results() const {
    Results results{std::vector<u64>(slots_.count), std::vector<int>(slots_.count)};
    stream_.copy(results.sizes.data(), column<u64>(kResults), slots_.count * sizeof(u64));
    stream_.copy(results.statuses.data(), column<int>(kStatuses), slots_.count * sizeof(int));
    return results;
  }

  Stream stream_;
  MemoryMeter& meter_;
  const u64 bytes_;
  std::optional<Arena> memory_;  // Made on first use.
  std::optional<Arena::Scope> call_;
  // What `arrange` has set up for the next call.
  const Nvcomp* nvcomp_ = nullptr;
  u64 longest_ = 0;
  Slots slots_;
  u8* scratch_ = nullptr;
  u64 scratch_bytes_ = 0;
  u64* table_ = nullptr;
};

}  // namespace

std::unique_ptr<ExtentCoder> make_nvcomp_coder(const Device& device, MemoryMeter& meter,
                                               u64 bytes) {
  return std::make_unique<NvcompCoder>(device, meter, bytes);
}

}  // namespace gpusort
