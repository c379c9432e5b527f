#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "api/source.hpp"
#include "run/manifest.hpp"

namespace gpusort {

/// Reads the records of one input, which it enters. A last line gets its end.
class RecordReader {
 public:
  /// It starts `skipped` bytes after the header.
  RecordReader(Source& source, std::size_t index, Io& io, const ReadLimits& limits,
               u64 skipped = 0);

  [[nodiscard]] Origin origin() const { return {input_.name(), source_.entry(index_).lines}; }
  /// As InputReader::next. Throws if the input ends within a fixed-size record.
  [[nodiscard]] std::optional<Lease> next(BufferRing& ring);

 private:
  Source& source_;
  const std::size_t index_;
  Input& input_;
  const u64 start_;
  InputReader reader_;
  std::optional<u8> last_byte_;
  bool ended_ = false;
};

/// Reads all inputs of a source, one after the other.
class SourceReader {
 public:
  /// No read takes more than `read_bytes`.
  SourceReader(Source& source, Io& io, u64 read_bytes)
      : source_(source), io_(io), read_bytes_(read_bytes) {}

  /// Starts at `mark`, which may lie past the last input.
  void resume_at(const InputMark& mark) { start_ = mark; }
  /// As RecordReader::next.
  [[nodiscard]] std::optional<Lease> next(BufferRing& ring);
  /// Of the inputs that it has come to.
  [[nodiscard]] const std::vector<Origin>& origins() const { return origins_; }

 private:
  void open_next();

  Source& source_;
  Io& io_;
  const u64 read_bytes_;
  InputMark start_;
  u64 offset_ = 0;
  std::vector<Origin> origins_;
  std::unique_ptr<RecordReader> reader_;
};

}  // namespace gpusort
