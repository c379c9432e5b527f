#include "pipeline/splitter.hpp"

#include "pipeline/key_copy.hpp"

namespace gpusort {
namespace {

/// Stands for no limit, and leaves room to add an offset.
constexpr u64 kPlenty = kUnlimited / 2;

u64 left_of(std::optional<u64> limit, u64 used) {
  const u64 most = std::min(limit.value_or(kPlenty), kPlenty);
  return most - std::min(most, used);
}

}  // namespace

u64 Splitter::rows_left() const { return left_of(rule_.rows, rows_); }
u64 Splitter::bytes_left() const { return left_of(rule_.bytes, bytes_); }

Splitter::Range Splitter::next(Batch& batch, const Position& from) {
  const bool starts_file = rows_ == 0 || from.rank > 0 || !takes_first(batch);
  if (starts_file) {
    rows_ = 0;
    bytes_ = header_bytes_;
  }
  const Position end = find_end(batch, from);
  rows_ += end.rank - from.rank;
  bytes_ += end.offset - from.offset;
  if (follows_groups() && end.rank == batch.records())
    read_key(batch, end.rank - 1, batch.group_at(end.rank - 1).key_size, last_group_);
  return {end, starts_file};
}

bool Splitter::takes_first(Batch& batch) const {
  if (!follows_groups()) return rows_left() > 0 && bytes_left() >= batch.position_of(1).offset;
  if (!rule_.at_each_group && rows_left() > 0 && bytes_left() > 0) return true;
  const u32 size = batch.group_at(0).key_size;
  return size == last_group_.size() && compare_to_key(last_group_, batch, 0, size) == 0;
}

Position Splitter::find_end(Batch& batch, const Position& from) const {
  if (rule_.at_each_group) return batch.group_at(from.rank).end;
  if (!follows_groups()) {
    const u64 fitting = batch.position_at(from.offset + bytes_left()).rank;
    return batch.position_of(
        std::max<u64>(std::min(from.rank + rows_left(), fitting), from.rank + 1));
  }
  // The file ends with the group of the record that fills it.
  const u64 filling =
      std::min<u64>(from.rank + std::max<u64>(rows_left(), 1) - 1,
                    batch.position_at(from.offset + std::max<u64>(bytes_left(), 1) - 1).rank);
  return filling < batch.records() ? batch.group_at(static_cast<u32>(filling)).end
                                   : batch.position_of(filling);
}

}  // namespace gpusort
