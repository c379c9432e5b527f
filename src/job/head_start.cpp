#include "job/head_start.hpp"

#include <algorithm>
#include <future>

#include "base/machine.hpp"
#include "gpu/gpu_backend.hpp"
#include "plan/tuning.hpp"

namespace gpusort {

using namespace tuning;

HeadStart::~HeadStart() {
  reader_.reset();
  early_.clear();
  if (early_ring_) early_ring_->wait_until_idle();
}

u64 HeadStart::read_while_gpu_starts(const Job& job) {
  if (!wants_gpu(job) || !machine_has_gpu() || !job.workload.is_slow_to_read) return 0;
  if (reader_->start()) return 0;
  const Budget budget = working_budget(job);
  const u64 buffers = std::min(budget.host_bytes / kHeadStartShare, kGiB) / kGpuPieceBytes;
  if (buffers <= kMaxBuffers) return 0;
  early_ring_ = std::make_unique<BufferRing>(
      std::make_unique<HostRegion>(meter_, buffers * kGpuPieceBytes), kGpuPieceBytes);

  const std::future<void> started = std::async(std::launch::async | std::launch::deferred, [&] {
    for (const int device : budget.devices) std::ignore = start_gpu(device);
  });
  // The reader has at most `kMaxBuffers` reads in flight, so it never waits for a buffer here.
  while (early_.size() + kMaxBuffers < buffers &&
         started.wait_for(std::chrono::seconds(0)) == std::future_status::timeout) {
    std::optional<Lease> piece = reader_->next(*early_ring_);
    if (!piece) break;
    early_.push_back(std::move(*piece));
  }
  return (early_.size() + kMaxBuffers) * kGpuPieceBytes;
}

std::optional<Lease> HeadStart::next(BufferRing& ring) {
  if (early_.empty()) {
    if (early_ring_ && early_ring_->is_idle()) early_ring_.reset();
    return reader_->next(ring);
  }
  Lease piece = std::move(early_.front());
  early_.pop_front();
  return piece;
}

}  // namespace gpusort
