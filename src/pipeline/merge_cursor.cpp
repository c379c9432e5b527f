#include "pipeline/merge_cursor.hpp"

#include <algorithm>
#include <cstring>

#include "base/errors.hpp"
#include "format/record_ends.hpp"
#include "gpusort/text.hpp"
#include "plan/tuning.hpp"

namespace gpusort {

void CursorPool::divide(u64 cursors) {
  shares = cursors;
  share_bytes = plan.buffer_bytes / 2 / cursors;
  spare_bytes = plan.buffer_bytes - cursors * share_bytes;
}

u64 CursorPool::packet_bytes() const {
  return std::min(plan.buffer_bytes / 8 / plan.fan_in, tuning::kCpuPieceBytes);
}

MergeCursor::MergeCursor(CursorPool& pool, std::unique_ptr<RecordStream> stream)
    : pool_(pool), stream_(std::move(stream)), head_(pool.schema.format) {}

MergeCursor::MergeCursor(CursorPool& pool, SpilledBytes records)
    : pool_(pool), spilled_(std::move(records)), head_(pool.schema.format) {}

bool MergeCursor::make_offer(u64 most_bytes, const std::function<void()>& on_stall) {
  u64 wanted = std::min(most_bytes, pool_.plan.buffer_bytes / 4);
  const bool is_lazy = is_pipe();
  const auto is_ready = [&] { return find_head() && (is_lazy || held().size() >= wanted); };
  if (!has_ended_ && !is_ready()) {
    rewind(std::min(std::max(wanted, tuning::kStreamReadBytes), pool_.share_bytes));
    // An input that advances while the others wait may pass its share.
    if (wanted < 2 * buffer_.size() || !try_resize(wanted))
      wanted = std::min(wanted, buffer_.size());
  }
  while (!has_ended_ && !is_ready()) {
    if (end_ == buffer_.size()) {
      if (end_ >= pool_.plan.batches.max_record_bytes) refuse_head();
      if (!try_resize(end_ + std::min({end_, pool_.share_bytes, pool_.plan.step_bytes()})))
        return false;
    }
    if (is_lazy && spilled_.empty() && unread_.empty() && stream_->is_stalled()) on_stall();
    end_ += read(buffer_.bytes().subspan(end_));
  }
  if (held().empty()) {
    std::ignore = try_resize(0);
    begin_ = end_ = offer_bytes_ = 0;
    return true;
  }
  if (!find_head() || head_bytes() > pool_.plan.batches.max_record_bytes) refuse_head();
  const Bytes window = held().first(std::min<u64>(held().size(), wanted));
  offer_bytes_ =
      window.size() > head_bytes() ? whole_record_bytes(pool_.schema.format, window) : head_bytes();
  return true;
}

void MergeCursor::rewind(u64 bytes) {
  if (begin_ > 0) std::memmove(buffer_.bytes().data(), held().data(), held().size());
  end_ -= std::exchange(begin_, 0);
  expect(try_resize(std::max(bytes, end_)), "a cursor may always have its share");
}

bool MergeCursor::try_resize(u64 bytes) {
  const u64 before = std::max(buffer_.size(), pool_.share_bytes);
  const u64 after = std::max(bytes, pool_.share_bytes);
  u64 spare = pool_.spare_bytes;
  do {
    if (spare + before < after) return false;
  } while (!pool_.spare_bytes.compare_exchange_weak(spare, spare + before - after));
  bytes > 0 ? buffer_.resize(bytes) : buffer_.clear();
  return true;
}

u64 MergeCursor::read(MutableBytes target) {
  if (unread_.empty() && !spilled_.empty()) unread_ = packet_ = spilled_.pop(pool_.log);
  if (!unread_.empty()) return take_front(unread_, target);
  target = target.first(std::min<u64>(target.size(), pool_.plan.batches.budget.run_size));
  const u64 count = stream_ ? stream_->read(target) : 0;
  has_ended_ = count == 0;
  return count;
}

bool MergeCursor::find_head() {
  return head_.feed(held().subspan(std::exchange(metered_bytes_, held().size())));
}

void MergeCursor::refuse_head() {
  while (!has_ended_ && !head_.is_settled())
    head_.feed(buffer_.bytes().first(read(buffer_.bytes())));
  if (head_.has_unclosed_quote() || !head_.is_settled())
    throw_unfinished_record(pool_.schema, place(0));
  try {
    throw_record_too_long(pool_.plan.batches.budget, rows_ + 1, head_.bytes());
  } catch (const Error& failure) {
    if (!stream_) throw;
    throw Error(failure.code(), printable(stream_->origin().input) + ": " + message_of(failure));
  }
}

void MergeCursor::take(u64 bytes, u64 rows) {
  // An offer that was taken whole has held up the round.
  wished_bytes_ = bytes == offer_bytes_ ? 16 * bytes : std::max(4 * bytes, offer_bytes_ / 2);
  offer_bytes_ = 0;
  if (bytes == 0) return;
  begin_ += bytes;
  rows_ += rows;
  head_ = RecordMeter(pool_.schema.format);
  metered_bytes_ = 0;
  // A buffer that has grown past its share gives that memory back.
  if (buffer_.size() > pool_.share_bytes) rewind(pool_.share_bytes);
}

std::string MergeCursor::place(u64 row) const {
  const Origin origin = stream_ ? stream_->origin() : Origin{"a temporary file"};
  return row_place(pool_.schema, origin.input, origin.rows_before + rows_ + row + 1);
}

void MergeCursor::set_aside() {
  SpilledBytes front;
  front.append(pool_.log, held(), pool_.packet_bytes());
  front.append(pool_.log, std::exchange(unread_, {}), pool_.packet_bytes());
  has_ended_ = has_ended_ && front.empty();
  spilled_.prepend(front);
  packet_ = std::vector<u8>();
  buffer_.clear();
  begin_ = end_ = metered_bytes_ = offer_bytes_ = 0;
  head_ = RecordMeter(pool_.schema.format);
}

}  // namespace gpusort
