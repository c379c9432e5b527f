#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "input/source.hpp"

namespace gpusort {

/// Reads the records of one input, after its header. Adds a missing terminator to the last line.
class RecordReader {
 public:
  /// Reading starts `skipped` bytes after the header.
  RecordReader(Source& source, std::size_t index, Io& io, const ReadLimits& limits,
               u64 skipped = 0);

  [[nodiscard]] Origin origin() const {
    return {input_.name().c_str(), source_.entry(index_).lines};
  }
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

/// Reads a source's share of the inputs, one after the other.
class SourceReader {
 public:
  /// No read takes more than `read_bytes`.
  SourceReader(Source& source, Io& io, u64 read_bytes)
      : source_(source), io_(io), read_bytes_(read_bytes) {}

  /// As RecordReader::next.
  [[nodiscard]] std::optional<Lease> next(BufferRing& ring);
  /// The origins of the inputs opened so far, if the source `needs_origins`.
  [[nodiscard]] const std::vector<Origin>& origins() const { return origins_; }

 private:
  void open_next();

  Source& source_;
  Io& io_;
  const u64 read_bytes_;
  u64 offset_ = 0;
  u64 opened_ = 0;  // How many inputs have been opened.
  std::vector<Origin> origins_;
  std::unique_ptr<RecordReader> reader_;
};

}  // namespace gpusort
