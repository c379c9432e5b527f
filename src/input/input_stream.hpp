#pragma once

#include <atomic>
#include <string>

#include "format/record_stream.hpp"
#include "input/source.hpp"

namespace gpusort {

/// Reads the records of one input on the caller's thread. Streams of different inputs can be read
/// at the same time. The destructor closes the input.
class InputStream final : public RecordStream {
 public:
  /// Enters the input. Reads add to `progress`, in the measure of `Source::progress_total`.
  InputStream(Source& source, std::size_t index, StageClock& clock, std::atomic<u64>& progress);
  InputStream(const InputStream&) = delete;
  InputStream& operator=(const InputStream&) = delete;
  ~InputStream() override { input_.close(); }

  /// Throws if the input ends within a fixed-size record.
  [[nodiscard]] u64 read(MutableBytes target) override;

  [[nodiscard]] Origin origin() const override {
    return {.input = input_.name().c_str(), .rows_before = entry_.lines, .number = index_};
  }
  [[nodiscard]] bool is_pipe() const override { return input_.is_pipe(); }
  [[nodiscard]] bool is_stalled() const override { return input_.is_stalled(); }

 private:
  Source& source_;
  const std::size_t index_;
  Input& input_;
  const Entry entry_;
  StageClock& clock_;
  std::atomic<u64>& progress_;
  u64 bytes_ = 0;
  u64 counted_ = 0;  // What it has added to `progress_`.
  u8 last_byte_ = 0;
  std::optional<Bytes> line_end_;  // Once the input has ended: what is left to add.
};

}  // namespace gpusort
