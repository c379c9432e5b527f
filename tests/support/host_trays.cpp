#include "support/host_trays.hpp"

#include "backend/basic_tray.hpp"
#include "codec/block_codec.hpp"
#include "cpu/cpu_executor.hpp"

namespace gpusort::test {
namespace {

class HostCoder final : public ExtentCoder {
 public:
  bool has_codec(Packing /*codec*/) override { return true; }

  Slots arrange(Packing /*codec*/, u64 count, u64 longest) override {
    count = std::min<u64>(count, 5);
    const u64 stride = longest + kReadSlack;
    memory_.resize(2 * count * stride);
    return slots_ = {count, memory_.data(), memory_.data() + count * stride, stride};
  }

  void compress(std::span<u64> sizes) override {
    for (u64 i = 0; i < sizes.size(); ++i) {
      sizes[i] =
          codec_.compress(slot(slots_.raw, i, sizes[i]), slot(slots_.coded, i, sizes[i]), {1})
              .value_or(sizes[i] + 1);
    }
  }

  std::optional<u64> decompress(std::span<const u64> sizes,
                                std::span<const u64> raw_sizes) override {
    for (u64 i = 0; i < sizes.size(); ++i) {
      if (!codec_.decompress(slot(slots_.coded, i, sizes[i]), slot(slots_.raw, i, raw_sizes[i])))
        return i;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] MutableBytes slot(u8* first, u64 index, u64 size) const {
    return {first + index * slots_.stride, size};
  }

  BlockCodec codec_;
  std::vector<u8> memory_;
  Slots slots_;
};

}  // namespace

std::shared_ptr<ExtentCoder> make_host_coder() { return std::make_shared<HostCoder>(); }

std::unique_ptr<Tray> make_host_tray(std::unique_ptr<Region> memory,
                                     std::shared_ptr<ExtentCoder> coder, ThreadPool& pool,
                                     StageClock& clock) {
  return std::make_unique<BasicTray<CpuExecutor>>(
      std::move(memory), [&](Arena& workspace) { return CpuExecutor(pool, workspace, clock); },
      std::move(coder), clock);
}

}  // namespace gpusort::test
