// The reads that bring a window's blocks from the spill store.
#pragma once

#include <optional>
#include <vector>

#include "pipeline/worker.hpp"
#include "run/store/spill_store.hpp"
#include "run/window.hpp"

namespace gpusort {

/// Extents that lie side by side in a tier and in their load, and so are read as one. Either all
/// are raw, or none.
struct Read {
  Place place;
  std::vector<const Extent*> extents;
  Address target;

  [[nodiscard]] bool is_raw() const { return extents.front()->packing == Packing::kRaw; }
};

/// Plans the reads of all blocks except those `held`, which are in backend memory already.
/// `targets` says where each block goes. No read exceeds the limits.
[[nodiscard]] std::vector<Read> plan_reads(const Window& window, std::span<const SharedBlock> held,
                                           std::span<const Address> targets, u64 max_bytes,
                                           u64 max_extents);

/// Several reads that share one buffer of a ring, so that small blocks still make large copies.
class Bundle {
 public:
  Bundle(SpillStore& store, BufferRing& ring) : store_(store), ring_(ring) {}

  [[nodiscard]] bool empty() const { return fetches_.empty(); }
  [[nodiscard]] bool has_room(const Place& place) const {
    return end_with(place) <= ring_.buffer_bytes();
  }
  /// The bytes of the buffer that are in use, or would be with `place` added.
  [[nodiscard]] u64 size() const { return buffer_.size(); }
  [[nodiscard]] u64 end_with(const Place& place) const;

  /// Returns the offset in the buffer at which `place` will lie. The first call waits for a buffer.
  u64 add(const Place& place);

  /// Starts the reads, and leaves the bundle empty. A task of `group` then calls `use(buffer)`.
  template <class Use>
  void send(TaskGroup& group, Use use) {
    store_.read(std::exchange(fetches_, {}), group,
                [use = std::move(use), buffer = std::exchange(buffer_, {})]() mutable {
                  use(std::move(buffer));
                });
  }

 private:
  [[nodiscard]] u64 offset_for(const Place& place) const;

  SpillStore& store_;
  BufferRing& ring_;
  Lease buffer_;
  std::vector<SpillStore::Fetch> fetches_;
};

}  // namespace gpusort
