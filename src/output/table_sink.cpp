#include "output/table_sink.hpp"

#include <malloc.h>

#include "format/key_value/walk.hpp"
#include "plan/tuning.hpp"
#include "table/packing.hpp"
#include "table/row_decoder.hpp"
#include "table/row_encoder.hpp"
#include "table/table_schema.hpp"

namespace gpusort {

TableSink::TableSink(const File& file, const Source& source, unsigned threads, StageClock& clock,
                     PiecewiseCrc* checksum, bool verifies)
    : file_(file),
      source_(source),
      tables_(*source.tables()),
      clock_(clock),
      checksum_(checksum),
      verifies_(verifies),
      plan_(plan_table_writer(tables_.plan(), tables_.budget().threads / threads, threads)),
      group_rows_(source.layout().row_group_size()),
      narrowed_bytes_(narrowed_bytes(tables_.style().root)),
      writer_(tables_.model(), tables_.style(), file.name(),
              std::bind_front(&TableSink::store, this)),
      unpackers_(threads),
      in_order_(make_ordered_sink(std::bind_front(&TableSink::take, this))) {}

void TableSink::take(u64 offset, const Lease& piece) {
  if (verifies_) records_crc_.add(offset, piece.data());
  held_.insert(held_.end(), piece.data().begin(), piece.data().end());
  u64 begin = 0;
  while (const u64 size = whole_key_value_size(Bytes(held_).subspan(walked_))) {
    walked_ += size;
    group_ += {size + narrowed_bytes_, 1, 0};
    chunk_bytes_ += size + narrowed_bytes_;
    const bool ends_group = group_rows_ ? group_.records == *group_rows_
                                        : group_.records == tuning::kMaxRowGroupRows ||
                                              group_.bytes >= plan_.group_bytes;
    if (ends_group || chunk_bytes_ >= plan_.chunk_bytes)
      write_chunk(std::exchange(begin, walked_), ends_group);
  }
  held_.erase(held_.begin(), held_.begin() + static_cast<std::ptrdiff_t>(begin));
  walked_ -= begin;
}

void TableSink::write_chunk(u64 begin, bool ends_group) {
  auto busy = clock_.busy(Stage::kCodec);
  Arrays arrays = decode_rows(tables_.style().root, Bytes(held_).subspan(begin, walked_ - begin),
                              row_prefix_bytes(source_.layout()), unpackers_);
  busy.reset();
  chunk_bytes_ = 0;
  if (ends_group) rows_ += std::exchange(group_, {}).records;
  encoding_.wait();
  encoding_.run(encoder_, [this, ends_group, chunk = std::make_unique<Arrays>(std::move(arrays))] {
    const auto writing = clock_.busy(Stage::kWrite);
    for (Owned<ArrowArray>& array : *chunk) writer_.write(std::move(array));
    if (ends_group) writer_.end_group();
  });
}

void TableSink::finish(u64 bytes) {
  in_order_->finish(bytes);
  expect(walked_ == held_.size(), "an output ends with a whole record");
  write_chunk(0, /*ends_group=*/true);
  encoding_.wait();
  {
    const auto busy = clock_.busy(Stage::kWrite);
    writer_.finish();
    flush_stored();
  }
  if (verifies_) verify();
  // The next file has other threads, which would not reuse what these have freed.
  if (bytes >= kMiB) ::malloc_trim(0);
}

void TableSink::store(Bytes bytes) {
  constexpr u64 kLeastWriteBytes = 256 * kKiB;
  if (unstored_.size() + bytes.size() > kLeastWriteBytes) flush_stored();
  if (bytes.size() > kLeastWriteBytes) return write_stored(bytes);
  unstored_.insert(unstored_.end(), bytes.begin(), bytes.end());
}

void TableSink::flush_stored() {
  write_stored(unstored_);
  unstored_.clear();
}

void TableSink::write_stored(Bytes bytes) {
  if (bytes.empty()) return;
  file_.write(bytes);
  file_.start_sync();
  if (checksum_ != nullptr) checksum_->add(stored_bytes_, bytes);
  stored_bytes_ += bytes.size();
}

void TableSink::verify() {
  const TableFile written(tables_.module(), file_);
  PiecewiseCrc found_crc;
  Volume found;
  for (u64 group = 0; group < written.facts().groups; ++group) {
    tables_.read(written, group, unpackers_, [&](const EncodedRows& rows) {
      found_crc.add(found.bytes, rows.bytes);
      found += {rows.bytes.size(), rows.count, 0};
      return true;
    });
  }
  // Parquet lacks some of Arrow's types, such as times in seconds, and stores those as others.
  const bool keeps_types =
      spell_packing(written.root()) == spell_packing(tables_.style().stated_root);
  if (found.records != rows_ || (keeps_types && found_crc.value() != records_crc_.value()))
    fail_verification(printable(file_.name()) + " does not decode to the rows that were sorted");
}

}  // namespace gpusort
