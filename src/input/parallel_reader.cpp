#include "input/parallel_reader.hpp"

#include <algorithm>

#include "format/record_ends.hpp"
#include "input/input_stream.hpp"

namespace gpusort {
namespace {

/// The current input may always have this many pieces, so that it never waits for the others.
constexpr u64 kAssuredPieces = 2;
/// The buffers for those, for the tail that a jump leaves, and for pieces that are handed out.
constexpr u64 kUncountedBuffers = kAssuredPieces + 4;

}  // namespace

ParallelReader::ParallelReader(Source& source, const BacklogPlan& plan, u64 read_bytes,
                               StageClock& clock)
    : source_(source),
      clock_(clock),
      spare_window_(source.inputs().spare_window()),
      mixing_(source.mixing()),
      end_(source.end_input()),
      read_bytes_(std::min(read_bytes, plan.piece_bytes)),
      // Small reads make small runs only if the backlogs are as small.
      capacity_(std::min(
          plan.bytes / plan.piece_bytes - kUncountedBuffers,
          read_bytes_ < plan.piece_bytes ? 4 * source.inputs().max_at_once() : kUnlimited)),
      ring_(std::make_unique<HostRegion>(memory_, plan.bytes), plan.piece_bytes),
      entered_(source.share().begin.input),
      current_(entered_),
      sequel_{.input = entered_},
      threads_(static_cast<unsigned>(source.inputs().max_at_once())) {}

ParallelReader::~ParallelReader() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  has_room_.notify_all();
  decoding_.drain();
  spare_window_.acquire = nullptr;
  backlogs_.clear();
  ring_.wait_until_idle();
}

void ParallelReader::start() {
  spare_window_.acquire = [this](std::size_t index) { acquire_spare_window(index); };
  for (unsigned i = 0; i < threads_.size(); ++i)
    decoding_.run(threads_, [this] { decode_inputs(); });
}

void ParallelReader::decode_inputs() {
  while (true) {
    std::unique_lock turn(entering_);
    std::unique_lock lock(mutex_);
    if (is_stopping_ || failure_ || entered_ == end_) return;
    const std::size_t index = entered_++;
    std::exception_ptr failure;
    Backlog* backlog = nullptr;
    try {
      backlog = &backlogs_[index];
      lock.unlock();
      InputStream stream(source_, index, clock_, done_bytes_);
      turn.unlock();
      backlog->origin = stream.origin();
      decode(index, *backlog, stream);
    } catch (...) {
      failure = std::current_exception();
    }
    if (!lock.owns_lock()) lock.lock();
    if (backlog != nullptr) backlog->has_ended = true;
    if (failure && index < failed_input_) {
      failed_input_ = index;
      failure_ = failure;
    }
    has_piece_.notify_one();
  }
}

void ParallelReader::decode(std::size_t index, Backlog& backlog, RecordStream& stream) {
  RecordEnds ends(source_.schema().format);
  for (bool has_more = true; has_more && claim_buffer(index, backlog);) {
    Lease lease = ring_.acquire();
    const MutableBytes room = lease.buffer().first(read_bytes_);
    u64 size = 0;
    while (has_more && size < room.size()) {
      const u64 count = stream.read(room.subspan(size));
      size += count;
      has_more = count > 0;
    }
    lease.set_data(0, size);
    const u64 whole_bytes = mixing_ != Mixing::kNone ? ends.last_end(lease.data()) : 0;

    const std::lock_guard lock(mutex_);
    if (size > 0) {
      backlog.pieces.push_back({std::move(lease), whole_bytes});
      has_piece_.notify_one();
    } else {
      --held_;
    }
  }
}

bool ParallelReader::claim_buffer(std::size_t index, const Backlog& backlog) {
  std::unique_lock lock(mutex_);
  has_room_.wait(lock, [&] {
    return is_stopping_ || held_ < capacity_ ||
           (index == current_ && backlog.pieces.size() < kAssuredPieces);
  });
  ++held_;
  return !is_stopping_;
}

void ParallelReader::acquire_spare_window(std::size_t index) {
  std::unique_lock lock(mutex_);
  has_room_.wait(lock, [&] { return is_stopping_ || index == current_; });
  if (is_stopping_) throw Error(ErrorCode::kCancelled, "the sort has stopped");
  spare_window_.holder = index;
}

ParallelReader::Backlog* ParallelReader::wait_for_piece(std::unique_lock<std::mutex>& lock) {
  while (current_ < end_) {
    const auto found = backlogs_.find(current_);
    if (found != backlogs_.end() && !found->second.pieces.empty()) return &found->second;
    if (current_ >= failed_input_) std::rethrow_exception(failure_);
    if (found == backlogs_.end() || !found->second.has_ended) {
      has_piece_.wait(lock);
      continue;
    }
    if (sequel_.input == current_) sequel_ = {.input = current_ + 1};
    backlogs_.erase(found);
    const bool has_sequel = backlogs_.contains(sequel_.input) && !failure_;
    current_ = has_sequel          ? sequel_.input
               : backlogs_.empty() ? std::min(entered_, failed_input_)
                                   : backlogs_.begin()->first;
    has_room_.notify_all();
  }
  return nullptr;
}

std::optional<std::size_t> ParallelReader::jump_target() const {
  const bool is_free = mixing_ == Mixing::kFree;
  if (failure_ || (!is_free && held_ < capacity_)) return std::nullopt;
  const auto longest = std::ranges::max_element(
      backlogs_, {}, [](const auto& entry) { return entry.second.pieces.size(); });
  const u64 least = is_free ? 0 : capacity_ / threads_.size() / 2;
  const bool is_worth_it = longest->second.pieces.size() >= std::max(least, kAssuredPieces);
  return is_worth_it ? std::optional(longest->first) : std::nullopt;
}

std::optional<ParallelReader::Piece> ParallelReader::next() {
  std::unique_lock lock(mutex_);
  Backlog* backlog = wait_for_piece(lock);
  if (backlog == nullptr) return std::nullopt;
  Decoded decoded = std::move(backlog->pieces.front());
  backlog->pieces.pop_front();
  const bool may_jump = backlog->pieces.empty() && !backlog->has_ended && decoded.whole_bytes > 0;
  const std::optional<std::size_t> target = may_jump ? jump_target() : std::nullopt;

  const u64 tail_bytes = target ? decoded.lease.size() - decoded.whole_bytes : 0;
  if (tail_bytes > 0) {
    lock.unlock();
    Lease tail = ring_.acquire();
    tail.set_data(0, tail_bytes);
    std::ranges::copy(decoded.lease.data().last(tail_bytes), tail.data().begin());
    decoded.lease.set_data(0, decoded.whole_bytes);
    lock.lock();
    backlog->pieces.push_front({std::move(tail)});
  } else {
    --held_;
  }

  Piece piece{std::move(decoded.lease)};
  Origin& origin = backlog->origin;
  origin.is_jump = sequel_ != InputMark{current_, origin.bytes_before};
  if (origin.is_jump || origin.bytes_before == 0) piece.origin = origin;
  origin.bytes_before += piece.lease.size();
  sequel_ = {current_, origin.bytes_before};
  if (target && spare_window_.holder != current_) current_ = *target;
  has_room_.notify_all();
  return piece;
}

}  // namespace gpusort
