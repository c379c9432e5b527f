// Packing and unpacking the extents of runs in a GPU's memory.
#pragma once

#include <mutex>
#include <optional>
#include <span>

#include "run/run.hpp"

namespace gpusort {

/// A copy within a backend's memory.
struct Move {
  const u8* source = nullptr;
  u8* target = nullptr;
  u64 size = 0;
};

/// A stored extent in a backend's memory, and where its raw bytes are to go.
struct Delivery {
  Extent extent;
  const u8* stored = nullptr;
  u8* target = nullptr;
};

/// A buffer for many extents, which it handles all at once. All calls return when their work is
/// done. One thread at a time, but other trays may work meanwhile.
class Tray {
 public:
  virtual ~Tray() = default;

  [[nodiscard]] virtual u8* data() const = 0;
  /// The most bytes and extents that one call takes.
  [[nodiscard]] virtual u64 capacity() const = 0;
  [[nodiscard]] virtual u64 max_extents() const = 0;
  /// Whether it can compress with `codec` at a useful rate, and decompress.
  [[nodiscard]] virtual bool has_codec(Packing codec) = 0;

  /// Takes `extents` whose raw bytes lie side by side from `data()` on, and leaves their stored
  /// bytes so. It compresses each that `codec` makes smaller, and fills in the size of its place,
  /// its packing and its checksum.
  virtual void pack(std::span<Extent* const> extents, Packing codec) = 0;
  /// Checks all extents, and only then decompresses or copies them. If one is damaged, returns its
  /// place instead.
  [[nodiscard]] virtual std::optional<Place> unpack(std::span<const Delivery> deliveries) = 0;
  /// No two of the ranges may overlap.
  virtual void move(std::span<const Move> moves) = 0;
};

/// Compresses or decompresses many extents in one call, in memory of its own. The trays of a
/// backend share one, and hold its `mutex` from `arrange` on until they have copied the result out.
class ExtentCoder {
 public:
  /// The aligned places for the raw and the compressed form of each extent.
  struct Slots {
    u64 count = 0;
    u8* raw = nullptr;
    u8* coded = nullptr;
    u64 stride = 0;
  };

  virtual ~ExtentCoder() = default;

  [[nodiscard]] virtual bool has_codec(Packing codec) = 0;
  /// Prepares the next call, for as many of `count` extents of up to `longest` raw bytes as fit.
  [[nodiscard]] virtual Slots arrange(Packing codec, u64 count, u64 longest) = 0;
  /// Replaces each raw size by the compressed one.
  virtual void compress(std::span<u64> sizes) = 0;
  /// Returns the index of an extent that did not give its raw size, if there is one.
  [[nodiscard]] virtual std::optional<u64> decompress(std::span<const u64> sizes,
                                                      std::span<const u64> raw_sizes) = 0;

  std::mutex mutex;
};

}  // namespace gpusort
