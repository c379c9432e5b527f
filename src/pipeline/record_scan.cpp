#include "pipeline/record_scan.hpp"

#include <algorithm>
#include <array>

#include "keys/key_view.hpp"
#include "pipeline/key_copy.hpp"
#include "plan/tuning.hpp"

namespace gpusort {

RecordScan::RecordScan(Backend& backend, const BatchRules& rules)
    : rules_(rules),
      worker_(backend),
      limit_(std::min(rules.plan.batch_bytes, tuning::kFirstScanBytes)),
      long_record_(rules.schema.format) {
  worker_.arrange(rules.plan.areas);
}

void RecordScan::push(Bytes piece) {
  const Plan& plan = rules_.plan;
  while (!piece.empty() && !fault_) {
    const Bytes part = piece.first(std::min<u64>(piece.size(), limit_ - filled_));
    worker_.backend().upload(worker_.load(0, filled_ + part.size()) + filled_, part);
    filled_ += part.size();
    piece = piece.subspan(part.size());
    if (filled_ < limit_) return;
    flush();
    if (!fault_ && filled_ == plan.max_record_bytes) stop_at_long_record();
    limit_ = std::clamp(2 * filled_, std::min(2 * limit_, plan.batch_bytes), plan.max_record_bytes);
  }
  if (fault_ == Fault::kTooLong) long_record_.feed(piece);
}

void RecordScan::flush() {
  u64 begin = 0;
  for (u64 bytes = 0; !fault_ && begin < filled_ && (bytes = check_batch(begin)) > 0;)
    begin += bytes;
  if (fault_) return;
  u8* load = worker_.load(0, filled_);
  filled_ -= begin;
  worker_.move(load, load + begin, filled_);
}

u64 RecordScan::check_batch(u64 begin) {
  constexpr std::array<u64, 1> kAnchors = {0};
  const bool has_counts = rules_.schema.groups.counts;
  const std::unique_ptr<Batch> batch =
      worker_.open(rules_, {.data = worker_.load(0, filled_) + begin,
                            .size = filled_ - begin,
                            .first_number = totals_.rows + 1,
                            .counted_bytes = has_counts ? kUnlimited : 0,
                            .anchors = kAnchors});
  if (batch->records_in() == 0) return 0;
  OrderedFront front = batch->check_order();
  if (front.records > 0 && totals_.records > 0 && !may_follow(*batch, front.first_key_size))
    front = {.end = front.first};
  if (front.records > 0) {
    if (totals_.records == 0)
      read_key(*batch, 0, std::min(front.first_key_size, kFirstKeyBytes), first_key_);
    read_key(*batch, 1, front.last_key_size, last_key_);
  }
  const bool is_whole = front.end == batch->records_in();
  totals_.rows += front.end;
  totals_.records += front.records;
  totals_.bytes += is_whole ? batch->bytes_in() : batch->start_of(front.end);
  totals_.found_parts |= batch->found_parts();
  totals_.hash += front.hash;
  totals_.counted_lines += front.counted_lines;
  if (!is_whole) stop_at(*batch, front.end);
  return batch->bytes_in();
}

bool RecordScan::may_follow(Batch& batch, u32 size) const {
  if (const int order = compare_to_key(last_key_, batch, 0, size)) return order < 0;
  const int order =
      compare_sizes(static_cast<u32>(last_key_.size()), size, rules_.schema.slice.descending);
  return order < 0 || (order == 0 && !rules_.schema.groups.keeps_one());
}

void RecordScan::stop_at(Batch& batch, u32 record) {
  fault_ = record == batch.bad_record() ? Fault::kBadValue : Fault::kDisorder;
  const u64 start = batch.start_of(record);
  const u64 size = batch.start_of(record + 1) - start - rules_.schema.format.trailer_size();
  last_key_ = std::vector<u8>();  // Makes room for the record.
  faulty_record_.resize(size + kReadSlack);
  batch.read_load(start, MutableBytes(faulty_record_).first(size));
}

void RecordScan::stop_at_long_record() {
  fault_ = Fault::kTooLong;
  worker_.download(worker_.load(0, filled_), filled_,
                   [&](Bytes piece) { long_record_.feed(piece); });
}

}  // namespace gpusort
