#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "input/parallel_reader.hpp"
#include "input/source.hpp"
#include "input/table_reader.hpp"

namespace gpusort {

/// Reads the records of one input, after its header. Adds a missing terminator to the last line.
class RecordReader {
 public:
  /// Reading starts `skipped` bytes after the header.
  RecordReader(Source& source, std::size_t index, Io& io, const ReadLimits& limits, u64 skipped = 0,
               Landing landing = {});

  [[nodiscard]] Origin origin() const {
    return {input_.name().c_str(), source_.entry(index_).lines};
  }
  [[nodiscard]] u64 stored_consumed() const { return input_.stored_consumed(); }
  /// As InputReader::next. Throws if the input ends within a fixed-size record.
  [[nodiscard]] std::optional<Lease> next(BufferRing& ring);

 private:
  Source& source_;
  const std::size_t index_;
  Input& input_;
  const u64 start_;
  const bool reads_to_end_;
  InputReader reader_;
  std::optional<u8> last_byte_;
  bool ended_ = false;
};

/// Reads a source's share of the inputs: one after the other, by a ParallelReader if the source
/// has a backlog, or by a TableReader.
class SourceReader {
 public:
  /// No read takes more than `read_bytes`.
  SourceReader(Source& source, Io& io, u64 read_bytes)
      : source_(source), io_(io), read_bytes_(read_bytes) {}

  /// Sets the landing for the inputs that it opens from now on. The caller must put each piece in
  /// its place before it asks for the next.
  void land_with(Landing landing) { landing_ = std::move(landing); }

  /// Starts to read, which the first `next` also does. Returns whether reading then goes on by
  /// itself, into the reader's own memory.
  bool start();
  /// As RecordReader::next. A piece may also lie in the reader's own memory. The reader then waits
  /// for its lease at the end of the input, and when it is destroyed.
  [[nodiscard]] std::optional<Lease> next(BufferRing& ring);
  /// What has been read, in the measure of `Source::progress_total`.
  [[nodiscard]] u64 done_bytes() const { return done_bytes_; }
  /// Where the inputs so far have started, if the source `needs_origins`, and each jump that keeps
  /// equal keys in order.
  [[nodiscard]] const std::vector<Origin>& origins() const { return origins_; }
  /// For key-value records: some places in the last piece at which they start, as offsets among
  /// all.
  [[nodiscard]] const std::vector<u64>& anchors() const { return anchors_; }

 private:
  void open_next();
  [[nodiscard]] std::optional<Lease> next_of_tables();
  [[nodiscard]] std::optional<Lease> next_in_turn(BufferRing& ring);
  [[nodiscard]] std::optional<Lease> next_in_parallel();

  Source& source_;
  Io& io_;
  const u64 read_bytes_;
  Landing landing_;
  bool has_started_ = false;
  bool has_ended_ = false;
  u64 offset_ = 0;
  u64 opened_ = 0;         // How many inputs have been opened.
  u64 closed_stored_ = 0;  // The stored bytes of those that have ended.
  u64 done_bytes_ = 0;
  std::vector<Origin> origins_;
  std::vector<u64> anchors_;
  std::unique_ptr<RecordReader> reader_;
  std::unique_ptr<ParallelReader> parallel_;
  std::unique_ptr<TableReader> tables_;
};

}  // namespace gpusort
