#include "api/source_reader.hpp"

#include <algorithm>

#include "plan/tuning.hpp"

namespace gpusort {

RecordReader::RecordReader(Source& source, std::size_t index, Io& io, const ReadLimits& limits)
    : source_(source),
      index_(index),
      input_(source.enter(index)),
      reader_(input_, io, limits),
      start_(input_.consumed()) {}

std::optional<Lease> RecordReader::next(BufferRing& ring) {
  if (ended_) return std::nullopt;
  if (std::optional<Lease> piece = reader_.next(ring)) {
    last_byte_ = piece->data().back();
    return piece;
  }
  ended_ = true;
  source_.check_size(index_, input_.consumed() - start_);
  if (!last_byte_ || source_.schema().format.is_fixed()) return std::nullopt;
  const std::string line_end = source_.entry(index_).line_end;
  const Bytes missing = as_bytes(missing_line_end(*last_byte_, line_end));
  if (missing.empty()) return std::nullopt;
  Lease piece = ring.acquire();
  piece.set_data(0, missing.size());
  std::ranges::copy(missing, piece.data().begin());
  return piece;
}

std::optional<Lease> SourceReader::next(BufferRing& ring) {
  while (reader_ || origins_.size() < source_.inputs().size()) {
    if (!reader_) {
      reader_ = std::make_unique<RecordReader>(
          source_, origins_.size(), io_,
          ReadLimits{.ahead = tuning::kMaxBuffers, .bytes = read_bytes_});
      origins_.push_back(reader_->origin());
      origins_.back().offset = offset_;
    }
    if (std::optional<Lease> piece = reader_->next(ring)) {
      offset_ += piece->size();
      return piece;
    }
    reader_.reset();
  }
  return std::nullopt;
}

}  // namespace gpusort
