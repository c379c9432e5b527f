// Sorting as a stage of another program: push, finish, pull.
#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "gpusort/export.h"
#include "gpusort/layout.hpp"
#include "gpusort/options.hpp"
#include "gpusort/stats.hpp"

namespace gpusort {

struct RecordFormat;

struct Record {
  std::span<const std::byte> bytes;  ///< The whole record, with any line end.
  /// `key` and `value` are empty except under `Layout::key_value`.
  std::span<const std::byte> key;
  std::span<const std::byte> value;
};

/// Whole records in sorted order, or a header, for which `records()` is 0. The bytes that
/// `pull` returns belong to the Sorter, and stay valid until its next pull or its destruction.
class GPUSORT_API SortedBatch {
 public:
  class Iterator {
   public:
    using value_type = Record;
    using difference_type = std::ptrdiff_t;

    const Record& operator*() const { return record_; }
    const Record* operator->() const { return &record_; }
    Iterator& operator++() {
      record_ = take_record(*format_, rest_);
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return record_.bytes.empty(); }

   private:
    friend class SortedBatch;
    const RecordFormat* format_ = nullptr;
    std::span<const std::byte> rest_;
    Record record_;
  };

  SortedBatch(const RecordFormat& format, std::span<const std::byte> bytes, std::size_t records)
      : format_(&format), bytes_(bytes), records_(records) {}

  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }
  [[nodiscard]] std::size_t records() const { return records_; }

  [[nodiscard]] Iterator begin() const {
    Iterator first;
    first.format_ = format_;
    if (records_ > 0) first.rest_ = bytes_;
    return ++first;
  }
  [[nodiscard]] static std::default_sentinel_t end() { return {}; }

 private:
  static Record take_record(const RecordFormat& format, std::span<const std::byte>& rest);

  const RecordFormat* format_;
  std::span<const std::byte> bytes_;
  std::size_t records_;
};

/// What `Sorter::pull_device` has written. `bytes` is 0 at the end of the result.
struct DeviceBatch {
  std::size_t bytes = 0;
  std::size_t records = 0;
};

/// Sorts any amount of records within a memory budget, and spills to disk only when that is used
/// up.
///
/// Any thread may call any function. Calls are serialised, so a push waits while the sort catches
/// up. Each throws Error when it fails. A call that is refused for its own arguments or timing has
/// changed nothing; after any other failure, every later call throws the same error.
class GPUSORT_API Sorter {
 public:
  /// Accepts every layout except `npy`, `automatic` and `arrow`. It starts no GPU and
  /// no thread, and takes no memory, before records come.
  explicit Sorter(const Layout& layout, const Options& options = {});
  Sorter(Sorter&& other) noexcept;
  Sorter& operator=(Sorter&& other) noexcept;
  /// Cancels what is left to do. No other call may be running.
  ~Sorter();

  /// Copies whole records. The last line may lack its terminator. A header must come in the first
  /// push. Equal keys keep the order in which their pushes were serialised.
  void push(std::span<const std::byte> records);
  void push(std::string_view records) { push(std::as_bytes(std::span(records))); }
  /// For `Layout::key_value`.
  void push(std::span<const std::byte> key, std::span<const std::byte> value);
  void push(std::string_view key, std::string_view value) {
    push(std::as_bytes(std::span(key)), std::as_bytes(std::span(value)));
  }
  /// Copies whole records from GPU memory on `stream`, a `cudaStream_t`, and waits for that.
  void push_device(const void* records, std::size_t bytes, void* stream = nullptr);

  /// Ends the input, and sorts until the first records can be pulled.
  void finish();

  /// Returns the next records, or nothing after the last. Together, the batches' bytes are what
  /// `sort_files` would write.
  [[nodiscard]] std::optional<SortedBatch> pull();
  /// Writes as many of the next records as fit to `target`, on all threads, and returns them there.
  /// Its `bytes()` are empty at the end of the result. It refuses a target that is too small for
  /// the next record, and cannot be mixed with `pull` on one Sorter.
  [[nodiscard]] SortedBatch pull_into(std::span<std::byte> target);
  /// As `pull_into`, to GPU memory, after the work already queued on `stream`. The copy is complete
  /// when the call returns.
  [[nodiscard]] DeviceBatch pull_device(void* target, std::size_t capacity, void* stream = nullptr);

  /// Makes running and later calls throw `kCancelled`, and frees all threads, files and memory but
  /// the buffers of a batch that is still borrowed. It waits for a running callback, unless it is
  /// called from one.
  void cancel() noexcept;

  /// Call it after `finish`. The times and the output counts are final after the last pull.
  [[nodiscard]] Stats stats() const;

 private:
  class State;
  [[nodiscard]] State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace gpusort
