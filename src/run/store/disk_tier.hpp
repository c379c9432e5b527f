#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "base/buffer_ring.hpp"
#include "io/engine.hpp"
#include "io/sink.hpp"
#include "run/store/run_tier.hpp"
#include "run/store/unused_ranges.hpp"

namespace gpusort {

/// The unnamed temporary files that all runs share. Writes are striped over the folders that have
/// room. The first write creates the files. Thread-safe.
class DiskTier final : public RunTier {
 public:
  /// `direct` says whether writes will be large enough to gain by O_DIRECT.
  DiskTier(std::vector<std::string> folders, Io& io, bool direct, unsigned threads,
           const HugePageBudget& huge_pages);

  /// Uses `file` as the only file, and appends to it. Call before the first write.
  void adopt(File file);
  /// Makes all writes to the adopted file durable, and returns where they end.
  u64 sync();

  /// Takes every parcel. If the disk is full, a later call throws.
  [[nodiscard]] std::optional<Place> try_write(Parcel& parcel) override {
    return write(std::move(parcel.staged()));
  }
  /// Waits for all writes so far, after which they can be read.
  void flush();
  /// What a write costs: as measured or, before the first, as expected of these folders.
  [[nodiscard]] double seconds_per_byte() const;

  /// Gives the space of `places` back to the file system, in the background. Punching a hole stalls
  /// a file's reads, so places are collected until they make up 1/kDiscardShare of the stored
  /// bytes. They are also kept while there is ample room for `to_write` bytes. From one thread at a
  /// time.
  void discard(std::span<const Place> places, u64 to_write) override;

  [[nodiscard]] bool holds(const Place& place) const override {
    return place.file < stripes_.size();
  }
  [[nodiscard]] std::string name(const Place& place) const override {
    return stripes_[place.file].file.name();
  }
  void read(const Place& place, u8* target) override {
    stripes_[place.file].file.read_at(place.offset, {target, place.size}, place.size);
  }
  [[nodiscard]] std::shared_ptr<const File> file_of(const Place& place) override {
    return {std::shared_ptr<void>(), &stripes_[place.file].file};
  }
  [[nodiscard]] bool is_direct() const override { return direct_; }
  [[nodiscard]] u64 bytes_written() const { return bytes_written_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Stripe {
    File file;
    u64 end = 0;
    u64 reserved = 0;
    u64 margin = 0;  ///< The free space that it leaves while other folders have room.
    UnusedRanges unused;
  };

  [[nodiscard]] Place write(Lease piece);
  /// Whether it has one file, on a tmpfs, which it fills through `mapped_`.
  [[nodiscard]] bool is_mapped() const;
  void create_files();
  /// Returns the shortest stripe among those that have room for `bytes`.
  [[nodiscard]] Stripe& choose_stripe(u64 bytes);
  [[nodiscard]] u64 room_of(const Stripe& stripe) const;
  [[nodiscard]] bool can_keep_unused(u64 to_write) const;
  [[nodiscard]] static u64 bytes_to_reserve_ahead(const Stripe& stripe);
  static void reserve(Stripe& stripe);
  /// Makes sure that `mapped_` covers `place`, the last of `stripe`.
  void map(Stripe& stripe, const Place& place);
  /// Counts a write as started, or as ended with `bytes`.
  void time_write(int change, u64 bytes);

  const std::vector<std::string> folders_;
  Io& io_;
  const bool all_in_memory_;
  const bool direct_;
  const unsigned threads_;
  const HugePageBudget huge_pages_;

  std::mutex mutex_;
  std::vector<Stripe> stripes_;
  bool is_adopted_ = false;
  std::unique_ptr<Sink> mapped_;  // Fills the file from `mapped_origin_` on.
  u64 mapped_origin_ = 0;
  u64 unused_bytes_ = 0;
  u64 stored_bytes_ = 0;
  u64 most_stored_bytes_ = 0;
  std::atomic<u64> bytes_written_ = 0;

  mutable std::mutex timing_;
  int writes_in_flight_ = 0;
  Clock::time_point last_change_;
  double busy_seconds_ = 0;
  std::atomic<u64> bytes_landed_ = 0;  // The bytes of completed writes.

  ThreadPool discarders_;
  TaskGroup discards_;
  TaskGroup writes_;
};

}  // namespace gpusort
