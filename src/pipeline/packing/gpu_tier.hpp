#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "pipeline/worker.hpp"
#include "run/store/run_tier.hpp"

namespace gpusort {

/// The part of a spill store that lies in GPU memory. Each worker keeps what it has sorted itself.
class GpuTier final : public RunTier {
 public:
  /// Each worker has `capacity` for it. The workers must outlive it.
  GpuTier(std::deque<Worker>& workers, u64 capacity);

  [[nodiscard]] std::optional<Place> try_write(Parcel& parcel) override;
  [[nodiscard]] bool holds(const Place& place) const override {
    return place.file - Place::kFirstOnGpu < shelves_.size();
  }
  [[nodiscard]] std::string name(const Place& /*place*/) const override {
    return "a run in GPU memory";
  }
  void read(const Place& place, u8* target) override;

  /// Where `place` lies if that is in the memory of `worker`, which then needs no read. Else null.
  [[nodiscard]] const u8* find(const Place& place, const Worker& worker) const;
  /// Whether any parcel has had to go on to the next tier, or would.
  [[nodiscard]] bool is_full() const { return is_full_; }
  [[nodiscard]] u64 bytes() const { return bytes_; }

 private:
  struct Shelf {
    Backend* backend = nullptr;
    u64 capacity = 0;
    u64 end = 0;
    std::unique_ptr<Region> region;  ///< Made on first use.
  };

  [[nodiscard]] std::optional<u64> allocate(Shelf& shelf, u64 bytes);

  std::mutex allocating_;
  std::vector<Shelf> shelves_;
  std::atomic<bool> is_full_;
  std::atomic<u64> bytes_ = 0;
};

}  // namespace gpusort
