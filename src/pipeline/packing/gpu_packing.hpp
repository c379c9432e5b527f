#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "base/object_pool.hpp"
#include "pipeline/packing/extent_codec.hpp"
#include "run/codec_chooser.hpp"

namespace gpusort {

/// The trays of all workers, and the choice of how they pack.
class GpuPacking {
 public:
  /// A tray on loan, until its last copy is destroyed.
  using Loan = std::shared_ptr<Tray>;

  /// The references must outlive it. Runs that are `durable` outlive the sort.
  GpuPacking(const Plan& plan, std::deque<Worker>& workers, ExtentCodec& host_codec, bool durable)
      : plan_(plan), workers_(workers), host_codec_(host_codec), is_durable_(durable) {}

  [[nodiscard]] bool has_trays() const { return plan_.tray_bytes > 0; }
  /// Waits for a tray of `worker`. Thread-safe.
  [[nodiscard]] Loan take_tray(const Worker& worker);
  /// Whether all trays can unpack extents of that kind. Thread-safe.
  [[nodiscard]] bool can_unpack(Packing packing);
  /// Whether the host may have to unpack some of the runs so far.
  [[nodiscard]] bool may_need_host();

  /// Says how trays are to pack `bytes` of a batch's result from `offset` on, or nothing if the
  /// host should. Storage takes `seconds_per_byte` to write. From the one thread that writes runs,
  /// as `pack` is.
  [[nodiscard]] std::optional<Packing> choose(const Batch& batch, u64 offset, u64 bytes,
                                              double seconds_per_byte);
  /// As Tray::pack. It measures the codec.
  void pack(Tray& tray, std::span<Extent* const> extents, Packing codec);

  /// See Stats::run_codec.
  [[nodiscard]] const char* main_codec() const;

 private:
  /// The codecs that all workers have. Loading nvCOMP takes time, so this asks only when it must.
  [[nodiscard]] std::span<const Packing> codecs();
  void make_trays();

  const Plan& plan_;
  std::deque<Worker>& workers_;
  ExtentCodec& host_codec_;
  const bool is_durable_;
  std::once_flag trays_made_;
  std::deque<ObjectPool<std::unique_ptr<Tray>>> trays_;  // By the workers' numbers.
  std::vector<Tray*> first_trays_;
  std::once_flag codecs_found_;
  std::vector<Packing> codecs_;

  CodecChooser chooser_;
  u64 bytes_to_sample_ = 0;  // The bytes until the next sample is due.
  bool has_used_host_ = false;
  u64 zstd_bytes_ = 0;  // What each codec has saved.
  u64 ans_bytes_ = 0;
};

}  // namespace gpusort
