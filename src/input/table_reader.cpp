#include "input/table_reader.hpp"

#include <malloc.h>

#include <algorithm>

#include "backend/backend.hpp"

namespace gpusort {

TableReader::TableReader(const Source& source, u64 read_bytes, StageClock& clock)
    : source_(source),
      tables_(*source.tables()),
      clock_(clock),
      piece_bytes_(std::min(read_bytes, tables_.plan().piece_bytes)),
      ring_(std::make_unique<HostRegion>(memory_,
                                         tables_.plan().pieces() * tables_.plan().piece_bytes),
            tables_.plan().piece_bytes),
      unclaimed_(source.share().begin),
      packers_(tables_.budget().threads - tables_.plan().lanes + 1),
      lanes_(tables_.plan().lanes) {
  try {
    for (unsigned i = 0; i < lanes_.size(); ++i) reading_.run(lanes_, [this] { run_lane(); });
  } catch (...) {
    stop();
    throw;
  }
}

TableReader::~TableReader() {
  stop();
  ::malloc_trim(0);  // The writer is to have that memory, and it runs on other threads.
}

void TableReader::stop() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
    for (Group& group : groups_) group.pieces.clear();
  }
  has_room_.notify_all();
  reading_.drain();
  groups_.clear();
  ring_.wait_until_idle();
}

bool TableReader::has_unclaimed() {
  for (; unclaimed_.input < source_.end_input(); unclaimed_ = {unclaimed_.input + 1}) {
    const InputMark& end = source_.share().end;
    if (unclaimed_.input == end.input) return unclaimed_.bytes < end.bytes;
    if (tables_.groups(unclaimed_.input) > 0) return true;
  }
  return false;
}

TableReader::Group* TableReader::claim() {
  std::unique_lock lock(mutex_);
  has_room_.wait(lock, [&] { return is_stopping_ || groups_.size() < lanes_.size(); });
  if (is_stopping_ || !has_unclaimed()) return nullptr;
  // The last group may be longer than its span, as a whole Arrow stream is one group.
  const u64 last = tables_.groups(unclaimed_.input) - 1;
  Group& group = groups_.emplace_back(
      Group{unclaimed_, std::min(unclaimed_.bytes / Tables::kGroupSpan, last)});
  try {
    group.file = file_ ? file_ : tables_.open(unclaimed_.input);
  } catch (...) {
    group.failure = std::current_exception();
  }
  const bool is_last = group.number == last;
  file_ = is_last ? nullptr : group.file;
  unclaimed_ = is_last ? InputMark{unclaimed_.input + 1}
                       : InputMark{unclaimed_.input, (group.number + 1) * Tables::kGroupSpan};
  return &group;
}

void TableReader::run_lane() {
  while (Group* group = claim()) {
    std::exception_ptr failure = group->failure;
    try {
      if (!failure) read(*group);
    } catch (...) {
      failure = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    group->failure = failure;
    group->has_ended = true;
    has_piece_.notify_one();
  }
}

void TableReader::read(Group& group) {
  const InputMark& start = group.start;
  Piece piece{.origin = Origin{.input = source_.inputs().at(start.input).name().c_str(),
                               .number = start.input,
                               .bytes_before = start.bytes}};
  u64 offset = group.number * Tables::kGroupSpan;
  const auto take = [&](const EncodedRows& rows) {
    const Bytes records = rows.bytes;
    const u64 skipped = std::min<u64>(records.size(), start.bytes - std::min(start.bytes, offset));
    offset += records.size();
    auto anchor = std::ranges::lower_bound(rows.anchors, skipped);
    for (u64 at = skipped, size = 0; at < records.size(); at += size) {
      Lease& lease = piece.lease;
      if (lease.size() == 0) lease = ring_.acquire();
      size = std::min<u64>(piece_bytes_ - lease.size(), records.size() - at);
      for (; anchor != rows.anchors.end() && *anchor < at + size; ++anchor)
        add_anchor(piece.anchors, lease.size() + *anchor - at);
      std::ranges::copy(records.subspan(at, size), lease.buffer().subspan(lease.size()).begin());
      lease.set_data(0, lease.size() + size);
      if (lease.size() == piece_bytes_ && !hand_over(group, std::exchange(piece, {}))) return false;
    }
    return true;
  };
  try {
    tables_.read(*group.file, group.number, packers_, take, &clock_);
  } catch (const Error&) {
    tables_.require_unchanged(start.input);
    throw;
  }
  tables_.require_unchanged(start.input);
  expect(offset / Tables::kGroupSpan == group.number ||
             group.number + 1 == tables_.groups(start.input),
         "a row group has under a terabyte");
  if (piece.lease.size() > 0) std::ignore = hand_over(group, std::move(piece));
}

bool TableReader::hand_over(Group& group, Piece piece) {
  std::unique_lock lock(mutex_);
  has_room_.wait(
      lock, [&] { return is_stopping_ || group.pieces.size() < tables_.plan().pieces_per_lane; });
  if (is_stopping_) return false;
  group.pieces.push_back(std::move(piece));
  has_piece_.notify_one();
  return true;
}

std::optional<TableReader::Piece> TableReader::next() {
  std::unique_lock lock(mutex_);
  while (!groups_.empty() || has_unclaimed()) {
    const auto is_ready = [&] {
      return !groups_.empty() && (!groups_.front().pieces.empty() || groups_.front().has_ended);
    };
    while (!has_piece_.wait_for(lock, std::chrono::seconds(1), is_ready)) reading_.check();
    Group& group = groups_.front();
    has_room_.notify_all();
    if (!group.pieces.empty()) {
      Piece piece = std::move(group.pieces.front());
      group.pieces.pop_front();
      return piece;
    }
    if (group.failure) std::rethrow_exception(group.failure);
    done_bytes_ =
        tables_.stored_offset({group.start.input, (group.number + 1) * Tables::kGroupSpan}) -
        tables_.stored_offset(source_.share().begin);
    groups_.pop_front();
  }
  return std::nullopt;
}

}  // namespace gpusort
