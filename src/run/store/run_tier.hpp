#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/buffer_ring.hpp"
#include "io/file.hpp"
#include "run/store/place.hpp"

namespace gpusort {

/// Packed extents on their way into a tier.
struct Parcel {
  Lease piece;     ///< It has their size, and the data starts at the front of its buffer.
  u32 worker = 0;  ///< The number of the worker whose batch they come from.
  /// Set if the bytes are still in that worker's memory, and not in `piece`. It copies them to
  /// staging memory, or to more of that worker's memory.
  std::function<void(u8* target)> fetch;

  /// Makes sure that the bytes are in `piece`, and returns that.
  Lease& staged() {
    if (fetch) std::exchange(fetch, nullptr)(piece.data().data());
    return piece;
  }
};

/// One kind of storage for extents. Thread-safe.
class RunTier {
 public:
  virtual ~RunTier() = default;

  /// Starts to store `parcel`, and returns its place with any padding. If there is no room, it
  /// returns nothing and leaves the parcel for the next tier.
  [[nodiscard]] virtual std::optional<Place> try_write(Parcel& parcel) = 0;

  [[nodiscard]] virtual bool holds(const Place& place) const = 0;
  /// Names the storage of `place`, for messages.
  [[nodiscard]] virtual std::string name(const Place& place) const = 0;

  /// Copies `place` to `target`, and waits. The tier must not be direct.
  virtual void read(const Place& place, u8* target) = 0;
  /// The file that holds `place` at its offset, or null if it lies in memory.
  [[nodiscard]] virtual std::shared_ptr<const File> file_of(const Place& /*place*/) {
    return nullptr;
  }
  /// Whether its files may use O_DIRECT.
  [[nodiscard]] virtual bool is_direct() const { return false; }

  /// May give back the space of those `places` that it holds. The merge has up to `to_write` bytes
  /// to write. From one thread at a time.
  virtual void discard(std::span<const Place> /*places*/, u64 /*to_write*/) {}
};

}  // namespace gpusort
