#include "output/verifier.hpp"

#include <algorithm>

#include "base/errors.hpp"

namespace gpusort {
namespace {

[[noreturn]] void fail_at(u64 record, const std::string& fault) {
  fail_verification("record " + std::to_string(record) + " of the output is " + fault);
}

}  // namespace

void Verifier::start(const Plan& plan, StageClock& clock) {
  plan_ = plan_verifier(plan, /*on_gpu=*/plan.budget.verifier_gpu_bytes > 0);
  resources_ = std::make_unique<Resources>(plan_.output, memory_, clock);
  Backend& backend = *resources_->backends().front();
  input_ = std::make_unique<RecordScan>(backend, BatchRules{keyless_, plan_.input, true});
  output_ = std::make_unique<RecordScan>(
      backend, BatchRules{schema_.shuffles() ? keyless_ : schema_, plan_.output, true});
}

// The only fault that the input can have is a record that is too long, which the sort reports.
void Verifier::see_input(Bytes piece) { input_->push(piece); }

void Verifier::end_input() {
  if (!input_) return;
  input_->flush();
  see_input(input_->totals().records, input_->totals().hash);
  input_.reset();
}

std::unique_ptr<Sink> Verifier::watch(std::unique_ptr<Sink> target, unsigned threads) {
  return make_watched_sink(std::move(target), std::bind_front(&Verifier::see_output, this),
                           threads);
}

void Verifier::see_output(u64 offset, Bytes piece) {
  if (offset < header_bytes_)
    piece = piece.subspan(std::min<u64>(header_bytes_ - offset, piece.size()));
  output_->push(piece);
  throw_if_faulty();
}

void Verifier::throw_if_faulty() const {
  if (!output_->fault()) return;
  fail_at(earlier_records_ + output_->totals().records + 1,
          output_->fault() == RecordScan::Fault::kDisorder ? "out of order" : "damaged");
}

RecordScan::Totals Verifier::check_output() {
  if (!output_) return {};
  output_->flush();
  throw_if_faulty();
  const RecordScan::Totals& totals = output_->totals();
  if (output_->is_within_record()) fail_at(earlier_records_ + totals.records + 1, "unfinished");
  if (totals.rows != totals.records) fail_verification("the output has a blank row");
  return totals;
}

OutputTally Verifier::tally() {
  const RecordScan::Totals totals = check_output();
  return {earlier_tally_.hash + totals.hash, earlier_tally_.counted_lines + totals.counted_lines};
}

KeyRange Verifier::key_range() {
  check_output();
  const auto head_of = [](Bytes key) {
    key = key.first(std::min<u64>(key.size(), KeyRange::kBytes));
    return std::vector(key.begin(), key.end());
  };
  return {head_of(output_->first_key()), head_of(output_->last_key())};
}

void Verifier::see_slice(const OutputTally& tally, u64 records, const KeyRange& keys) {
  if (records == 0) return;
  const auto [last, first] = std::ranges::mismatch(last_key_, keys.first);
  if (last != last_key_.end() && first != keys.first.end() && *last > *first)
    fail_at(earlier_records_ + 1, "out of order");
  last_key_ = keys.last;
  earlier_tally_.hash += tally.hash;
  earlier_tally_.counted_lines += tally.counted_lines;
  earlier_records_ += records;
}

void Verifier::conclude(u64 dropped_hash) {
  end_input();
  const u64 records = earlier_records_ + check_output().records;
  const OutputTally all = tally();
  if (all.hash + dropped_hash != input_hash_)
    fail_verification("the output's records are not the input's");
  if (schema_.groups.counts && records < schema_.limit && all.counted_lines != input_records_) {
    fail_verification("the counts do not add up to the input's lines");
  }
}

void Verifier::report(Stats& stats) const {
  Stats own;
  resources_->report(own);
  stats.peak_host_bytes += memory_.peak();
  stats.peak_gpu_bytes += own.peak_gpu_bytes;
}

}  // namespace gpusort
