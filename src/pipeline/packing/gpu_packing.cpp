#include "pipeline/packing/gpu_packing.hpp"

#include <algorithm>
#include <chrono>

#include "plan/tuning.hpp"

namespace gpusort {

void GpuPacking::make_trays() {
  std::call_once(trays_made_, [&] {
    std::deque<ObjectPool<std::unique_ptr<Tray>>> pools;
    first_trays_.clear();
    for (const Worker& worker : workers_) {
      std::vector<std::unique_ptr<Tray>> trays = worker.backend().make_trays(plan_);
      first_trays_.push_back(trays.front().get());
      pools.emplace_back(std::move(trays));
    }
    trays_.swap(pools);
  });
}

GpuPacking::Loan GpuPacking::take_tray(const Worker& worker) {
  make_trays();
  const std::shared_ptr handle = trays_[worker.number()].take();
  return {handle, handle->get()};
}

std::span<const Packing> GpuPacking::codecs() {
  make_trays();
  std::call_once(codecs_found_, [&] {
    for (const Packing codec : {Packing::kZstd, Packing::kAns}) {
      if ((codec == Packing::kZstd || !is_durable_) &&
          std::ranges::all_of(first_trays_, [&](Tray* tray) { return tray->has_codec(codec); }))
        codecs_.push_back(codec);
    }
  });
  return codecs_;
}

bool GpuPacking::can_unpack(Packing packing) {
  return has_trays() && (packing == Packing::kRaw || std::ranges::count(codecs(), packing) > 0);
}

bool GpuPacking::may_need_host() {
  return !has_trays() || ((has_used_host_ || is_durable_) && !can_unpack(Packing::kZstd));
}

std::optional<Packing> GpuPacking::choose(const Batch& batch, u64 offset, u64 bytes,
                                          double seconds_per_byte) {
  if (!has_trays()) return std::nullopt;
  const SpillCompression choice = plan_.budget.compression;
  if (choice == SpillCompression::kNone) return Packing::kRaw;
  if (choice == SpillCompression::kAuto) {
    if (seconds_per_byte == 0) return Packing::kRaw;
    if (bytes >= bytes_to_sample_) {
      chooser_.sample(host_codec_.sample(batch, offset, bytes));
      bytes_to_sample_ = bytes + tuning::kBytesPerSample;
    }
    bytes_to_sample_ -= bytes;
    if (!chooser_.may_shrink()) return Packing::kRaw;
  }
  if (!can_unpack(Packing::kZstd) &&
      (choice == SpillCompression::kZstd || host_codec_.pays(seconds_per_byte))) {
    has_used_host_ = true;
    return std::nullopt;
  }
  return choice == SpillCompression::kZstd ? Packing::kZstd
                                           : chooser_.choose(codecs(), seconds_per_byte);
}

void GpuPacking::pack(Tray& tray, std::span<Extent* const> extents, Packing codec) {
  const auto start = std::chrono::steady_clock::now();
  tray.pack(extents, codec);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  u64 raw = 0;
  u64 stored = 0;
  for (const Extent* extent : extents) {
    raw += extent->raw_size;
    stored += extent->place.size;
  }
  if (codec == Packing::kRaw) return;
  chooser_.observe(codec, raw, stored, time.count());
  (codec == Packing::kAns ? ans_bytes_ : zstd_bytes_) += raw - stored;
}

const char* GpuPacking::main_codec() const {
  const u64 most = std::max({zstd_bytes_, ans_bytes_, host_codec_.saved_bytes()});
  return most == 0             ? "none"
         : most == zstd_bytes_ ? "nvcomp-zstd"
         : most == ans_bytes_  ? "nvcomp-ans"
                               : "zstd";
}

}  // namespace gpusort
