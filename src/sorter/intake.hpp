#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sorter/large_buffer.hpp"
#include "sorter/spill_stage.hpp"

namespace gpusort {

/// The pushing side of a Sorter. It collects the first records, so that a small input gets a small
/// plan, and then starts the stage. One thread at a time.
class Intake {
 public:
  /// The Intake creates the SpillStage in `stage`, which must outlive the Intake.
  Intake(StageSettings& settings, std::unique_ptr<SpillStage>& stage);

  /// These throw for a push that cannot be whole records, and change nothing.
  void check(Bytes records) const;
  void check(Bytes key, Bytes value) const;
  void check_device(u64 bytes) const;

  void push(Bytes records);
  /// For key-value records, some of which start at `anchors`.
  void push(Bytes records, std::span<const u64> anchors);
  void push(Bytes key, Bytes value);
  void push_device(const u8* records, u64 size, void* stream);
  void finish();

  [[nodiscard]] u64 bytes() const { return bytes_; }

 private:
  void check_size(u64 bytes) const;
  /// Plans the sort from the records in `head_`, and pushes them into the pipeline.
  void start(bool has_all);
  /// Appends to `head_` or, once that is full, to the pipeline's input.
  void append(Bytes bytes);
  /// Appends to the pipeline's input through the ring's buffers. `flush` sends a partly filled one.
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
  const RecordFormat records_;  // The format, as far as it is known before the first push.

  LargeBuffer head_;
  std::vector<u64> head_marks_;
  std::string line_end_;  // Empty while it is not known, and for records that have none.
  bool is_on_gpu_ = false;
  Lease open_;
  u64 bytes_ = 0;
  u64 next_mark_ = 0;
};

}  // namespace gpusort
