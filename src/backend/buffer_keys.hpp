// Encoding keys of varying size in one pass on the host, where parsing is most of a batch's work.
#pragma once

#include <array>
#include <atomic>
#include <cstring>
#include <thread>
#include <utility>

#include "backend/executor.hpp"
#include "backend/key_survey.hpp"
#include "base/errors.hpp"

namespace gpusort {

/// Hands out the places of consecutive chunks of keys, at the top of an arena. Thread-safe.
class KeyPlaces {
 public:
  explicit KeyPlaces(Arena& arena) : arena_(arena), data_(commit(0)) {}

  [[nodiscard]] u8* data() const { return data_; }
  /// Each chunk that a thread takes must be placed.
  [[nodiscard]] u64 take_chunk() { return taken_++; }

  /// Waits until the chunks before are placed, and returns the offset for the `bytes` of this one.
  /// It commits their memory, up to the offset `room`.
  [[nodiscard]] u64 place(u64 chunk, u64 bytes, u64 room) {
    // Waking a sleeping thread would take about as long as a chunk, and so make all threads queue.
    while (placed_ != chunk) std::this_thread::yield();
    const u64 offset = std::exchange(end_, end_ + bytes);
    try {
      commit(std::min(end_, room));
    } catch (...) {
      ++placed_;
      throw;
    }
    ++placed_;
    return offset;
  }

 private:
  u8* commit(u64 bytes) {
    const Arena::Scope scope(arena_);
    return arena_.take<u8>(bytes);
  }

  Arena& arena_;
  u8* const data_;
  std::atomic<u64> taken_ = 0;
  std::atomic<u64> placed_ = 0;
  u64 end_ = 0;  // Only the thread whose chunk is next uses `end_` and `arena_`.
};

/// As `measure_keys`, but it also writes the keys. A thread buffers a chunk's keys in its cache,
/// and copies them once their place is known.
template <class KeyEncoder, class E>
void buffer_keys(E& executor, const KeySurvey& survey, KeyTable& keys) {
  constexpr u32 kChunkRecords = 1024;
  constexpr u64 kBufferBytes = 64 * kKiB;
  const u32 count = survey.keys.records.count;
  u64* starts = executor.workspace().template take<u64>(u64{count} + 1);
  KeyPlaces places(executor.workspace());
  // Keys that outgrow the buffer are encoded again in their place.
  const auto encode = [survey](u32 record, u8* data,
                               u64 capacity) __attribute__((noinline, flatten)) {
    return survey.measure<KeyEncoder>(record, KeyBuffer{{}, data, capacity});
  };
  starts[0] = 0;
  executor.host_threads().for_each(ceil_div(count, kChunkRecords), [&](u64) {
    const u64 chunk = places.take_chunk();
    const auto first = static_cast<u32>(chunk * kChunkRecords);
    const u32 end = first + std::min(count - first, kChunkRecords);
    std::array<u8, kBufferBytes> buffer;
    u64 bytes = 0;
    for (u32 record = first; record < end; ++record) {
      const u64 used = std::min(bytes, kBufferBytes);
      starts[record + 1] = bytes += encode(record, buffer.data() + used, kBufferBytes - used);
    }

    const u64 offset = places.place(chunk, bytes, survey.room);
    u64 buffered = 0;
    for (u64 record = first, begin = offset; record < end; begin = starts[++record]) {
      const u64 key_end = starts[record + 1] += offset;
      if (!survey.has_room(record + 1, key_end)) continue;
      if (key_end - offset <= kBufferBytes) {
        buffered = key_end - offset;
      } else {
        encode(static_cast<u32>(record), places.data() + begin, key_end - begin);
      }
    }
    if (buffered > 0) std::memcpy(places.data() + offset, buffer.data(), buffered);
  });
  keys.encoded_starts = starts;
  keys.records.count = partition_point<u32>(
      0, count, [&](u32 last) { return survey.has_room(last + 1, starts[last + 1]); });
  keys.encoded = executor.workspace().template take<u8>(starts[keys.records.count]);
  expect(keys.encoded == places.data(), "the keys lie at the top of the workspace");
}

}  // namespace gpusort
