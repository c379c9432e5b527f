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
    first_record_ = records_before + whole;
  }
  check_values(batch, batch.records_in(), records_before);
}

void RowGuard::check_values(Batch& batch, u32 end, u64 records_before) const {
  const u32 bad = batch.bad_record().value_or(end);
  if (bad >= end) return;
  const u64 size = batch.start_of(bad + 1) - batch.start_of(bad) - 1;
  std::vector<u8> row(size + kReadSlack);
  batch.read_load(batch.start_of(bad), MutableBytes(row).first(size));
  throw_bad_value(schema_, {row.data(), static_cast<u32>(size)}, place(records_before + bad));
}

InputMark RowGuard::mark(u64 offset, u64 records_before) const {
  if (entered_ == 0) return {};
  const Origin& origin = origins_[entered_ - 1];
  return {origin.number, origin.bytes_before + offset - origin.offset,
          origin.rows_before + records_before - first_record_};
}

std::string RowGuard::place(u64 records_before) const {
  if (entered_ == 0) return {};
  const Origin& origin = origins_[entered_ - 1];
  return row_place(origin.input, origin.rows_before + records_before - first_record_ + 1);
}

}  // namespace gpusort
