#include "input/source_reader.hpp"

#include <algorithm>
#include <utility>

#include "plan/tuning.hpp"

namespace gpusort {
namespace {

Input& past(Input& input, u64 bytes) {
  if (bytes > 0) input.pass_over(bytes);
  return input;
}

}  // namespace

RecordReader::RecordReader(Source& source, std::size_t index, Io& io, const ReadLimits& limits,
                           u64 skipped, Landing landing)
    : source_(source),
      index_(index),
      input_(source.enter(index)),
      start_(input_.consumed()),
      reads_to_end_(limits.total == kUnlimited),
      reader_(past(input_, skipped), io, limits, std::move(landing)) {}

std::optional<Lease> RecordReader::next(BufferRing& ring) {
  if (ended_) return std::nullopt;
  if (std::optional<Lease> piece = reader_.next(ring)) {
    last_byte_ = piece->data().back();
    return piece;
  }
  ended_ = true;
  if (reads_to_end_) source_.check_size(index_, input_.consumed() - start_);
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
  const auto& [begin, end] = source_.share();
  const u64 number = begin.input + opened_;
  const InputMark mark = opened_++ == 0 ? begin : InputMark{};
  const ReadLimits limits{.ahead = tuning::kMaxBuffers,
                          .bytes = read_bytes_,
                          .total = number == end.input ? end.bytes - mark.bytes : kUnlimited};
  reader_ = std::make_unique<RecordReader>(source_, number, io_, limits, mark.bytes, landing_);
  if (!source_.needs_origins()) return;
  origins_.reserve(source_.end_input() - begin.input);
  const Origin origin = reader_->origin();
  origins_.push_back({origin.input, std::max(origin.rows_before, mark.rows), offset_, number,
                      mark.bytes, /*is_jump=*/false,
                      /*is_midway=*/mark.bytes > 0 && mark.rows == 0});
}

bool SourceReader::start() {
  if (std::exchange(has_started_, true)) return parallel_ || tables_;
  if (source_.tables() != nullptr) {
    tables_ = std::make_unique<TableReader>(source_, read_bytes_, io_.clock());
    return true;
  }
  const auto& [begin, end] = source_.share();
  for (std::size_t i = 0; i < begin.input; ++i) source_.pass_over(i);
  const std::optional<BacklogPlan> backlog = source_.backlog();
  if (!backlog || begin.bytes > 0 || end.bytes > 0 || source_.record_bytes()) return false;
  parallel_ = std::make_unique<ParallelReader>(source_, *backlog, read_bytes_, io_.clock());
  parallel_->start();
  return true;
}

std::optional<Lease> SourceReader::next(BufferRing& ring) {
  if (has_ended_) return std::nullopt;
  std::optional<Lease> piece = !start()  ? next_in_turn(ring)
                               : tables_ ? next_of_tables()
                                         : next_in_parallel();
  has_ended_ = !piece;
  source_.pass_on_notes();
  if (piece) offset_ += piece->size();
  if (!source_.counts_stored_bytes()) done_bytes_ = offset_;
  return piece;
}

std::optional<Lease> SourceReader::next_in_turn(BufferRing& ring) {
  while (reader_ || source_.share().begin.input + opened_ < source_.end_input()) {
    if (!reader_) open_next();
    std::optional<Lease> piece = reader_->next(ring);
    done_bytes_ = closed_stored_ + reader_->stored_consumed();
    if (piece) return piece;
    closed_stored_ = done_bytes_;
    reader_.reset();
  }
  return std::nullopt;
}

std::optional<Lease> SourceReader::next_of_tables() {
  std::optional<TableReader::Piece> piece = tables_->next();
  done_bytes_ = tables_->done_bytes();
  if (!piece) {
    tables_.reset();
    return std::nullopt;
  }
  if (piece->origin && source_.needs_origins()) {
    piece->origin->offset = offset_;
    origins_.push_back(*piece->origin);
  }
  anchors_ = std::move(piece->anchors);
  for (u64& anchor : anchors_) anchor += offset_;
  return std::move(piece->lease);
}

std::optional<Lease> SourceReader::next_in_parallel() {
  std::optional<ParallelReader::Piece> piece = parallel_->next();
  done_bytes_ = parallel_->done_bytes();
  if (!piece) {
    parallel_.reset();
    return std::nullopt;
  }
  std::optional<Origin>& origin = piece->origin;
  if (origin &&
      (source_.needs_origins() || (origin->is_jump && source_.mixing() == Mixing::kRuns))) {
    origin->offset = offset_;
    origins_.push_back(*origin);
  }
  return std::move(piece->lease);
}

}  // namespace gpusort
