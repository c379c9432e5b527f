#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sorter/large_buffer.hpp"
#include "sorter/spill_stage.hpp"

namespace gpusort {

/// The pushing side of a Sorter. It collects the first records, so that a small sort is planned as
/// one, and then starts the stage. One thread at a time.
class Intake {
 public:
  /// It fills `stage`, which must outlive it.
  Intake(StageSettings& settings, std::unique_ptr<SpillStage>& stage);

  /// These throw for a push that cannot be whole records, and change nothing.
  void check(Bytes records) const;
  void check(Bytes key, Bytes value) const;
  void check_device(u64 bytes) const;

  void push(Bytes records);
  void push(Bytes key, Bytes value);
  void push_device(const u8* records, u64 size, void* stream);
  void finish();

  [[nodiscard]] u64 bytes() const { return bytes_; }

 private:
  void check_size(u64 bytes) const;
  /// Plans from the head, and sends that on.
  void start(bool has_all);
  /// Adds to the head or, once that is full, to the input.
  void append(Bytes bytes);
  /// The same by way of the ring's buffers, of which `flush` sends the open one.
  void append_staged(Bytes bytes);
  void flush();
  void report_progress() const;
  /// Tells the pipeline, now and then, where a key-value record starts.
  void mark_record(u64 offset);
  void end_line(u8 last_byte);

  StageSettings& settings_;
  std::unique_ptr<SpillStage>& stage_;
  const Format& format_;
  const u64 head_limit_;
  const u64 header_bytes_;
  const RecordFormat records_;  // As far as that is known before the first push.

  LargeBuffer head_;
  std::vector<u64> head_marks_;
  std::string line_end_;  // Empty while it is not known, and for records that have none.
  bool is_on_gpu_ = false;
  Lease open_;
  u64 bytes_ = 0;
  u64 next_mark_ = 0;
};

}  // namespace gpusort
