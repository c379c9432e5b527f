#include "api/source_reader.hpp"

#include <algorithm>

#include "plan/tuning.hpp"

namespace gpusort {
namespace {

Input& past(Input& input, u64 bytes) {
  if (bytes > 0) input.pass_over(bytes);
  return input;
}

}  // namespace

RecordReader::RecordReader(Source& source, std::size_t index, Io& io, const ReadLimits& limits,
                           u64 skipped)
    : source_(source),
      index_(index),
      input_(source.enter(index)),
      start_(input_.consumed()),
      reader_(past(input_, skipped), io, limits) {}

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

void SourceReader::open_next() {
  const u64 number = start_.input + origins_.size();
  const InputMark mark = origins_.empty() ? start_ : InputMark{};
  reader_ = std::make_unique<RecordReader>(
      source_, number, io_, ReadLimits{.ahead = tuning::kMaxBuffers, .bytes = read_bytes_},
      mark.bytes);
  const Origin origin = reader_->origin();
  origins_.push_back(
      {origin.input, std::max(origin.rows_before, mark.rows), offset_, number, mark.bytes});
}

std::optional<Lease> SourceReader::next(BufferRing& ring) {
  // The headers of the inputs before the start still count, as they may state their rows.
  for (std::size_t i = 0;
       origins_.empty() && i < std::min<u64>(start_.input, source_.inputs().size()); ++i)
    source_.enter(i).close();

  while (reader_ || start_.input + origins_.size() < source_.inputs().size()) {
    if (!reader_) open_next();
    if (std::optional<Lease> piece = reader_->next(ring)) {
      offset_ += piece->size();
      return piece;
    }
    reader_.reset();
  }
  return std::nullopt;
}

}  // namespace gpusort
