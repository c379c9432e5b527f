#include "pipeline/row_guard.hpp"

namespace gpusort {

void RowGuard::check(Batch& batch, u64 offset, u64 records_before) {
  for (; entered_ < origins_.size() && origins_[entered_].offset <= offset + batch.bytes_in();
       ++entered_) {
    const u64 start = origins_[entered_].offset - offset;
    const u32 whole = partition_point<u32>(
        0, batch.records_in(), [&](u32 record) { return batch.start_of(record + 1) <= start; });
    check_values(batch, whole, records_before);
    if (batch.start_of(whole) != start)
      throw_unfinished_record(schema_, place(records_before + whole));
    enter_next(records_before + whole);
  }
  check_values(batch, batch.records_in(), records_before);
}

void RowGuard::enter_next(u64 records_before) {
  const Origin& next = origins_[entered_];
  if (next.is_jump && entered_ > 0)
    left_rows_[origins_[entered_ - 1].number] = rows(records_before);
  const auto left = left_rows_.extract(next.number);
  first_row_ = left ? left.mapped() : next.rows_before;
  first_record_ = records_before;
}

void RowGuard::check_values(Batch& batch, u32 end, u64 records_before) {
  std::vector<u8> bytes;
  const auto row = [&](u32 record) {
    const u64 size = batch.start_of(record + 1) - batch.start_of(record) - 1;
    bytes.resize(size + kReadSlack);
    batch.read_load(batch.start_of(record), MutableBytes(bytes).first(size));
    return ByteView{bytes.data(), static_cast<u32>(size)};
  };
  if (const u32 bad = batch.bad_record().value_or(end); bad < end)
    throw_bad_value(schema_, row(bad), place(records_before + bad));
  if (const u32 odd = batch.odd_record().value_or(end); odd < end && note_)
    std::exchange(note_,
                  nullptr)(describe_odd_value(schema_, row(odd), place(records_before + odd)));
}

InputMark RowGuard::mark(u64 offset, u64 records_before) const {
  if (entered_ == 0) return {};
  const Origin& origin = origins_[entered_ - 1];
  return {origin.number, origin.bytes_before + offset - origin.offset, rows(records_before)};
}

std::string RowGuard::place(u64 records_before) const {
  if (entered_ == 0) return {};
  const Origin& origin = origins_[entered_ - 1];
  if (!origin.is_midway) return row_place(schema_, origin.input, rows(records_before) + 1);
  return row_place(schema_, origin.input, rows(records_before) - origin.rows_before + 1) +
         " of this task's share";
}

}  // namespace gpusort
