// The implementation of Batch that both backends share.
#pragma once

#include "backend/backend.hpp"
#include "backend/blocks.hpp"
#include "backend/check_order.hpp"
#include "backend/encode_keys.hpp"
#include "backend/find_records.hpp"
#include "backend/gather.hpp"
#include "backend/groups.hpp"
#include "backend/offers.hpp"
#include "backend/tags.hpp"
#include "backend/tiles.hpp"
#include "base/errors.hpp"
#include "base/stage_clock.hpp"

namespace gpusort {

/// How many records of `load` the workspace can take, not counting keys of variable size.
[[nodiscard]] inline u64 max_records(const BatchRules& rules, const Load& load,
                                     const Arena& workspace) {
  const Footprint& footprint = rules.plan.footprint;
  const u32 encoded_size = rules.schema.key_spec().encoded_size;
  const u64 taken = load.taken_workspace + footprint.workspace({.bytes = load.size});
  const u64 each =
      footprint.bytes_per_record() + (encoded_size == KeySpec::kVaries ? 0 : encoded_size);
  return std::min((workspace.capacity() - std::min(workspace.capacity(), taken)) / each,
                  kMaxBatchRecords);
}

/// Besides meeting Executor, `E` must have a thread-safe `gather(sorted, offset, target)` that
/// records its own stage times, and `gather_in_place`, whose target is in the backend's memory.
template <Executor E>
class BasicBatch final : public Batch {
 public:
  BasicBatch(E executor, StageClock& clock, const BatchRules& rules, const Load& load)
      : executor_(executor), clock_(clock), rules_(rules), scope_(executor_.workspace()) {
    const auto step = begin_step();
    const RecordTable records = find_records(executor_, rules.schema.format, load,
                                             max_records(rules, load, executor_.workspace()));
    refuse_long_records(executor_, records, load, rules.plan);
    keys_ = rules.schema.shuffles() ? shuffle_keys(executor_, rules.schema, load, records)
                                    : encode_keys(executor_, rules, load, records);
    if (rules.schema.yields_numbers() && !load.is_tagged)
      numbers_taken_ = number_records(executor_, keys_.records, load.first_tag);
    finish_opening();
  }

  /// Takes over the tables that a BatchBuilder has made within `scope`.
  BasicBatch(E executor, StageClock& clock, const BatchRules& rules, Arena::Scope scope,
             const KeyTable& keys)
      : executor_(executor), clock_(clock), rules_(rules), scope_(std::move(scope)), keys_(keys) {
    const auto step = begin_step();
    finish_opening();
  }

  [[nodiscard]] u32 records_in() const override { return keys_.records.count; }
  [[nodiscard]] u64 bytes_in() const override { return bytes_in_; }
  [[nodiscard]] u32 numbers_taken() const override { return numbers_taken_; }

  [[nodiscard]] u64 found_parts() const override { return keys_.remarks.found_parts; }

  [[nodiscard]] std::optional<u32> bad_record() const override {
    return keys_.remarks.first_bad < records_in() ? std::optional(keys_.remarks.first_bad)
                                                  : std::nullopt;
  }

  [[nodiscard]] std::optional<u32> odd_record() const override {
    return keys_.remarks.first_odd < records_in() ? std::optional(keys_.remarks.first_odd)
                                                  : std::nullopt;
  }

  [[nodiscard]] u64 start_of(u32 record) override {
    const auto step = begin_step();
    return fetch_start(executor_, keys_.records, record);
  }

  void read_load(u64 offset, MutableBytes target) override {
    const auto step = begin_step();
    executor_.copy_out(target.data(), keys_.records.data + offset, target.size());
  }

  void sort(const Goal& goal) override {
    const auto step = begin_step();
    sort_all();
    if (rules_.schema.format.drops_blank_rows())
      blank_rows_ = count_blank_rows(executor_, keys_, order_);
    conclude(records_in() - blank_rows_, goal);
  }

  void merge(const Cuts& cuts, const Goal& goal) override {
    const auto step = begin_step();
    if (rules_.hashes && !is_window_sound(executor_, keys_, cuts))
      fail_verification("a sorted run has changed");
    expect(cuts.run_starts.back() == records_in(), "a window's records fit in its workspace");
    conclude(merge_segments(trim_runs(executor_, keys_, cuts, groups().cuts_between_groups()),
                            goal.always_merges),
             goal);
  }

  [[nodiscard]] EdgeGroups edge_groups(const Cuts& cuts) override {
    const auto step = begin_step();
    return find_edge_groups(executor_, keys_, cuts);
  }

  [[nodiscard]] MergedOffers merge_offers(std::span<const Offer> offers, u64 limit) override {
    const auto step = begin_step();
    const OfferTable table = locate_offers(executor_, keys_.records, offers);
    u32 count = 0;
    if (are_offers_in_order(executor_, keys_, table)) {
      count = merge_segments(stop_offers(executor_, keys_, table));
    } else {
      sort_all();
      count = order_by_peaks(executor_, keys_.records, table, order_);
    }
    MergedOffers merged{measure_taken(executor_, keys_.records, table)};
    blank_rows_ = fetch(executor_, table.starts) - count;
    for (const Position& taken : merged.taken) blank_rows_ += taken.rank;
    merged.has_passed_limit = conclude(count, {limit});
    return merged;
  }

  [[nodiscard]] OrderedFront check_order() override {
    const auto step = begin_step();
    u32 end = bad_record().value_or(records_in());
    const bool keeps_one = groups().keeps_one();
    if (keys_.spec.key_size() != 0 || keeps_one)
      end = find_disorder(executor_, keys_, end, keeps_one);
    return describe_front(executor_, keys_, end, rules_.hashes, keeps_one, order_);
  }

  [[nodiscard]] u32 records() const override { return sorted_.count; }
  [[nodiscard]] u64 bytes() const override { return bytes_; }
  [[nodiscard]] u32 blank_rows() const override { return blank_rows_; }
  [[nodiscard]] u64 dropped_hash() const override { return dropped_hash_; }

  void gather(u64 offset, MutableBytes target) const override {
    executor_.gather(sorted_, offset, target);
  }

  void gather_into(Tray& tray, u64 offset, u64 size) const override {
    executor_.gather_in_place(sorted_, offset, {tray.data(), size});
  }

  [[nodiscard]] Position position_at(u64 offset) override {
    if (offset >= bytes_) return {bytes_, sorted_.count};
    const auto step = begin_step();
    return find_position(executor_, sorted_, offset);
  }

  [[nodiscard]] Position position_of(u64 rank) override {
    if (rank >= sorted_.count) return {bytes_, sorted_.count};
    const auto step = begin_step();
    return find_rank(executor_, sorted_, static_cast<u32>(rank));
  }

  [[nodiscard]] Occurrence record_at(u32 rank) override {
    const auto step = begin_step();
    return find_record(executor_, sorted_, rank);
  }

  [[nodiscard]] Group group_at(u32 rank) override {
    const auto step = begin_step();
    return find_group(executor_, keys_, sorted_, rank);
  }

  [[nodiscard]] std::vector<BlockStart> block_starts(u64 offset, u64 block_bytes) override {
    const auto step = begin_step();
    return find_block_starts(executor_, {keys_, sorted_, bytes_, offset, block_bytes,
                                         groups().cuts_between_groups() && !groups().keeps_one()});
  }

  void read_key(u32 rank, u32 depth, MutableBytes target) override {
    const auto step = begin_step();
    copy_key(executor_, keys_, order_ + rank, depth, target);
  }

 private:
  /// Windows whose records average this size are sorted rather than merged. The merge compares two
  /// keys on one thread, while the sort spreads a long comparison over many.
  static constexpr u64 kLongRecordBytes = 16 * kKiB;
  static constexpr u64 kMinGroupRecords = u64{1} << 22;

  [[nodiscard]] auto begin_step() {
    executor_.host_threads().check_cancelled();
    return std::pair(executor_.activate(), clock_.busy(Stage::kKernels));
  }

  [[nodiscard]] const GroupRule& groups() const { return rules_.schema.groups; }

  void finish_opening() {
    bytes_in_ = fetch_start(executor_, keys_.records, records_in());
    order_ = executor_.workspace().template take<u32>(std::max(records_in(), 2U));
    executor_.finish();
  }

  /// A second level costs about as much as sorting keys of a fixed size again. It can pay only on a
  /// GPU, for keys that take the sort several rounds, and if each group of runs fills the GPU.
  [[nodiscard]] bool worth_merging(const std::vector<Segment>& segments) const {
    if (bytes_in_ / records_in() >= kLongRecordBytes) return false;
    const u64 groups = ceil_div(segments.size(), E::kMaxMergeRuns);
    return groups == 1 || (!E::kIsHost && rules_.plan.footprint.records_vary &&
                           total_records(segments) / groups >= kMinGroupRecords);
  }

  void sort_all() {
    executor_.sort(keys_, order_, list_records(executor_, {{0, records_in(), 0}}, 1, order_));
  }

  /// Orders the records of segments that are each in order, and returns how many there are.
  u32 merge_segments(const std::vector<Segment>& segments, bool always_merges = false) {
    if (segments.size() > 1 && (always_merges || worth_merging(segments))) {
      merge_in_levels(executor_, keys_, segments, order_);
    } else {
      const u32 count = list_records(executor_, segments, 1, order_);
      if (segments.size() > 1) executor_.sort(keys_, order_, count);
    }
    return total_records(segments);
  }

  /// Turns the `count` ordered records into the result. Returns whether the limit dropped any.
  bool conclude(u32 count, const Goal& goal) {
    const RecordTable& records = keys_.records;
    const bool hashes = rules_.hashes && !rules_.schema.keeps_all_records();
    if (hashes) dropped_hash_ = hash_records(executor_, records, order_, count);

    u64* counts_before = groups().counts ? sum_counts(executor_, records, order_, count) : nullptr;
    if (groups().drops())
      count = thin_groups(executor_, keys_, groups(), goal.outside, order_, count, counts_before);
    const bool passes_limit = count > goal.limit;
    if (passes_limit) count = static_cast<u32>(goal.limit);
    if (hashes) dropped_hash_ -= hash_records(executor_, records, order_, count);

    sorted_ = place_records(executor_, {.records = records,
                                        .order = order_,
                                        .counts_before = counts_before,
                                        .count = count,
                                        .front = front_for(rules_.schema, goal)});
    bytes_ = find_rank(executor_, sorted_, count).offset;
    executor_.finish();
    return passes_limit;
  }

  E executor_;
  StageClock& clock_;
  BatchRules rules_;
  Arena::Scope scope_;
  KeyTable keys_;
  u64 bytes_in_ = 0;
  u32 numbers_taken_ = 0;
  u32* order_ = nullptr;
  SortedTable sorted_;
  u64 bytes_ = 0;
  u32 blank_rows_ = 0;
  u64 dropped_hash_ = 0;
};

}  // namespace gpusort
