#pragma once

#include <atomic>
#include <map>
#include <string>
#include <vector>

#include "base/buffer_ring.hpp"
#include "io/engine.hpp"

namespace gpusort {

/// Some bytes in a SpillStore.
struct Place {
  u32 file = 0;
  u64 offset = 0;
  u64 size = 0;

  /// Grows by `next` if that follows directly and the result stays within `max_size`.
  bool try_extend(const Place& next, u64 max_size = kUnlimited) {
    if (next.file != file || next.offset != offset + size || size + next.size > max_size) {
      return false;
    }
    size += next.size;
    return true;
  }
};

/// The unnamed temporary files that all runs share, one in each folder. They are created by the
/// first `reserve`. Thread-safe.
class SpillStore {
 public:
  /// `direct` says whether writes will be large enough to gain by O_DIRECT.
  SpillStore(std::vector<std::string> folders, Io& io, bool direct)
      : folders_(std::move(folders)), io_(io), direct_(direct) {}

  /// Makes room for about `bytes` more. Call it before those writes.
  void reserve(u64 bytes);

  /// Starts to write `piece`, whose data starts its buffer, and returns where it will lie, padded.
  [[nodiscard]] Place write(Lease piece);

  /// Waits for all writes so far, after which they can be read.
  void flush() { writes_.wait(); }

  /// The largest place that `read` can bring into a buffer of `buffer_bytes`.
  [[nodiscard]] static u64 max_read(u64 buffer_bytes) { return buffer_bytes - kPageBytes; }

  /// Starts to read `place` into `buffer`, and calls `then(lease)` as a task of `group`, on a
  /// thread that must not be kept long.
  template <class Then>
  void read(const Place& place, Lease buffer, TaskGroup& group, Then then) {
    const File& file = parts_[place.file].file;
    const u64 skew = place.offset % file.alignment();
    const MutableBytes target =
        buffer.buffer().first(round_up(skew + place.size, file.alignment()));
    buffer.set_data(skew, place.size);
    bytes_read_ += target.size();
    io_.read(file, place.offset - skew, target, skew + place.size,
             group.after([then = std::move(then), lease = std::move(buffer)]() mutable {
               then(std::move(lease));
             }));
  }

  /// Gives the space of `places` back to the file system. Each hole that is punched stalls a file's
  /// reads, so places are collected and joined until they are a share of all that is stored.
  void discard(std::span<const Place> places);

  [[nodiscard]] const std::string& name(const Place& place) const {
    return parts_[place.file].file.name();
  }
  [[nodiscard]] u64 bytes_written() const { return bytes_written_; }
  [[nodiscard]] u64 bytes_read() const { return bytes_read_; }

 private:
  struct Part {
    File file;
    u64 end = 0;
    std::map<u64, u64> unused;  ///< The ends of ranges to discard, by their starts.
  };

  const std::vector<std::string> folders_;
  Io& io_;
  const bool direct_;
  std::mutex mutex_;
  std::vector<Part> parts_;
  u64 unused_bytes_ = 0;
  u64 stored_bytes_ = 0;
  u64 most_stored_bytes_ = 0;
  std::atomic<u64> bytes_written_ = 0;
  std::atomic<u64> bytes_read_ = 0;
  TaskGroup writes_;
};

}  // namespace gpusort
