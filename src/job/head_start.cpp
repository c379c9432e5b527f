#include "job/head_start.hpp"

#include <algorithm>
#include <future>

#include "base/machine.hpp"
#include "gpu/gpu_backend.hpp"
#include "job/resources.hpp"
#include "plan/tuning.hpp"

namespace gpusort {

using namespace tuning;

Backend::Staging staging_for(const Source& source, const Options& options) {
  const bool is_plain = options.verify() || source.inputs().decoder_bytes() > 0 ||
                        options.staging() != StagingChoice::kWriteCombined;
  return is_plain ? Backend::Staging::kReadable : Backend::Staging::kUploadOnly;
}

void HeadStart::read_while_gpu_starts(const Options& options, const Budget& budget,
                                      const Workload& workload) {
  if (!wants_gpu(options, budget, workload) || !machine_has_gpu() || !workload.is_slow_to_read)
    return;
  const u64 buffers = std::min(budget.host_bytes / kHeadStartShare, kGiB) / kGpuPieceBytes;
  if (buffers <= kMaxBuffers) return;
  early_ring_ = std::make_unique<BufferRing>(
      std::make_unique<HostRegion>(meter_, buffers * kGpuPieceBytes), kGpuPieceBytes);

  const std::future<void> started = std::async(std::launch::async | std::launch::deferred, [&] {
    for (const int device : budget.devices) std::ignore = start_gpu(device);
  });
  // The reader has no more than a full ring's worth of reads in flight, so it never waits here.
  while (early_.size() + kMaxBuffers < buffers &&
         started.wait_for(std::chrono::seconds(0)) == std::future_status::timeout) {
    std::optional<Lease> piece = reader_.next(*early_ring_);
    if (!piece) break;
    early_.push_back(std::move(*piece));
  }
  held_bytes_ = (early_.size() + kMaxBuffers) * kGpuPieceBytes;
}

void HeadStart::push_all(Pipeline& pipeline, Verifier* verifier,
                         const std::function<void(u64)>& on_piece) {
  while (std::optional<Lease> piece = next(pipeline.ring())) {
    const u64 bytes = piece->size();
    // The sort will fail on a long record, which the verifier would hold whatever the budget.
    if (verifier != nullptr && !pipeline.input().has_long_record())
      verifier->see_input(piece->data());
    pipeline.input().push(std::move(*piece));
    on_piece(bytes);
  }
}

std::optional<Lease> HeadStart::next(BufferRing& ring) {
  if (early_.empty()) {
    if (early_ring_ && early_ring_->is_idle()) early_ring_.reset();
    return reader_.next(ring);
  }
  Lease piece = std::move(early_.front());
  early_.pop_front();
  return piece;
}

}  // namespace gpusort
