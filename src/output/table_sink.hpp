#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/task_group.hpp"
#include "input/source.hpp"
#include "output/encoding_sink.hpp"

namespace gpusort {

/// Writes the sorted records of Parquet or Arrow files as such a file. While Arrow's library
/// encodes one chunk of them, the next becomes arrays. The file is whole only after `finish`.
class TableSink final : public ResizingSink {
 public:
  /// It has `threads` of the sort's, and that share of the memory for tables. It adds the stored
  /// bytes to `checksum`, unless that is null. If it `verifies`, it reads the finished file back.
  TableSink(const File& file, const Source& source, unsigned threads, StageClock& clock,
            PiecewiseCrc* checksum, bool verifies);

  void write(u64 offset, Lease piece) override { in_order_->write(offset, std::move(piece)); }
  void finish(u64 bytes) override;

  [[nodiscard]] u64 stored_bytes() const override { return stored_bytes_; }

 private:
  void take(u64 offset, const Lease& piece);
  /// Starts to write the records of `held_` from `begin` up to `walked_`.
  void write_chunk(u64 begin, bool ends_group);
  void store(Bytes bytes);
  void flush_stored();
  void write_stored(Bytes bytes);
  void verify();

  const File& file_;
  const Source& source_;
  const Tables& tables_;
  StageClock& clock_;
  PiecewiseCrc* const checksum_;
  const bool verifies_;
  const TableWriterPlan plan_;
  const std::optional<u64> group_rows_;
  const u64 narrowed_bytes_;

  std::vector<u8> held_;  // Records that wait for their chunk to fill.
  u64 walked_ = 0;        // The end of those that are counted.
  u64 chunk_bytes_ = 0;   // Their size as arrays.
  Volume group_;
  u64 rows_ = 0;
  PiecewiseCrc records_crc_;

  std::vector<u8> unstored_;  // Arrow's library writes each header by itself.
  u64 stored_bytes_ = 0;
  TableWriter writer_;
  ThreadPool unpackers_;
  ThreadPool encoder_{1};
  TaskGroup encoding_;
  const std::unique_ptr<Sink> in_order_;
};

}  // namespace gpusort
