#include "pipeline/stream_merger.hpp"

#include <algorithm>
#include <array>

#include "base/mention.hpp"
#include "format/counts.hpp"
#include "pipeline/round_size.hpp"

namespace gpusort {

struct StreamMerger::Pass {
  Cursors cursors;
  const BatchRules rules;
  OutputWriter& writer;
  const bool is_last;
  RoundSize size;
  u64 records_left = rules.schema.limit;
  u64 offered_bytes = 0;
  u64 head_bytes = 0;  ///< The size of the offers' first records.
  bool has_room = true;
  TaskGroup reading;
};

StreamMerger::StreamMerger(Setup setup)
    : setup_(std::move(setup)),
      schema_(setup_.cursors.schema),
      plan_(setup_.cursors.plan.batches),
      spill_schema_(schema_),
      worker_(setup_.backend),
      readers_(plan_.budget.threads) {
  if (std::exchange(spill_schema_.groups, {}).drops()) spill_schema_.limit = kUnlimited;
  worker_.arrange(plan_.areas);
}

SpilledBytes StreamMerger::spill(Cursors cursors) {
  SpilledBytes spilled;
  const std::unique_ptr<Sink> sink = make_ordered_sink([&](u64 /*offset*/, Lease piece) {
    spilled.append(setup_.cursors.log, piece.data(), setup_.cursors.packet_bytes());
  });
  OutputWriter writer(*sink, setup_.ring, setup_.threads, [](u64) {});
  Pass pass{std::move(cursors),
            {spill_schema_, plan_},
            writer,
            /*is_last=*/false,
            RoundSize(setup_.cursors.plan)};
  run(pass);
  writer.finish();
  ++totals_.spills;
  return spilled;
}

void StreamMerger::write(Cursors cursors, OutputWriter& writer) {
  const bool hashes = setup_.see_input != nullptr;
  Pass pass{std::move(cursors),
            {schema_, plan_, hashes},
            writer,
            /*is_last=*/true,
            RoundSize(setup_.cursors.plan)};
  run(pass);
}

void StreamMerger::run(Pass& pass) {
  setup_.cursors.divide(pass.cursors.size());
  bool is_read_ahead = false;
  while (pass.records_left > 0) {
    pass.reading.wait();
    if (!std::exchange(is_read_ahead, false))
      pass.has_room = collect_offers(pass, /*of_pipes=*/false);
    if (!pass.has_room || !collect_offers(pass, /*of_pipes=*/true)) {
      narrow(pass);
      continue;
    }
    std::erase_if(pass.cursors, [](const auto& cursor) { return cursor->offer().empty(); });
    if (pass.cursors.empty() && (!pass.is_last || held_bytes_ == 0)) break;

    pass.offered_bytes = pass.head_bytes = 0;
    for (const auto& cursor : pass.cursors) {
      pass.offered_bytes += cursor->offer().size();
      pass.head_bytes += cursor->head_bytes();
    }
    is_read_ahead = merge_round(pass);
    if (is_read_ahead) {
      setup_.after_round();
    } else if (pass.offered_bytes > pass.head_bytes) {
      pass.size.after_overflow(pass.offered_bytes);
    } else {
      narrow(pass);
    }
  }
  pass.reading.wait();
}

bool StreamMerger::collect_offers(Pass& pass, bool of_pipes) {
  std::vector<u64> wishes;
  wishes.reserve(pass.cursors.size());
  for (const auto& cursor : pass.cursors) wishes.push_back(cursor->wished_bytes());
  const std::vector<u64> sizes = pass.size.grant(std::move(wishes));
  const auto on_stall = [&] {
    if (pass.is_last && setup_.is_read_live) pass.writer.flush();
  };
  std::atomic<bool> has_room = true;
  const auto collect = [&](u64 begin, u64 end) {
    for (u64 i = begin; i < end && has_room; ++i) {
      MergeCursor& cursor = *pass.cursors[i];
      if (cursor.is_pipe() == of_pipes && !cursor.make_offer(sizes[i], on_stall)) has_room = false;
    }
  };
  of_pipes ? collect(0, pass.cursors.size()) : readers_.for_ranges(pass.cursors.size(), 1, collect);
  return has_room;
}

bool StreamMerger::merge_round(Pass& pass) {
  std::vector<Offer> offers;
  std::unique_ptr<Batch> batch = open_batch(pass, offers);
  if (!batch) return false;
  refuse_bad_value(pass, offers, *batch);
  const MergedOffers merged = batch->merge_offers(offers, pass.records_left);
  take(pass, merged.taken);

  // The last group within the limit must be whole only for its count or its last record.
  const GroupRule& groups = pass.rules.schema.groups;
  const bool is_final = groups.counts || groups.keeps_last ? merged.has_passed_limit
                                                           : batch->records() == pass.records_left;
  const bool holds_back = groups.drops() && !is_final && !offers.empty() && batch->records() > 0;
  const Position end = holds_back ? batch->position_at(batch->bytes() - 1)
                                  : Position{batch->bytes(), batch->records()};
  pass.records_left -= end.rank;
  if (pass.records_left > 0) {
    pass.reading.run(read_ahead_,
                     [&] { pass.has_room = collect_offers(pass, /*of_pipes=*/false); });
  }
  pass.writer.append(end.offset,
                     [&](u64 offset, MutableBytes target) { batch->gather(offset, target); });
  if (!pass.is_last) return true;

  totals_.records_in -= batch->blank_rows();
  totals_.records_out += end.rank;
  totals_.found_parts |= batch->found_parts();
  totals_.dropped_hash += batch->dropped_hash();
  const Occurrence last = holds_back ? batch->record_at(end.rank) : Occurrence{};
  batch.reset();
  hold_back(last, load_start(pass));
  return true;
}

u64 StreamMerger::load_start(const Pass& pass) const {
  if (!pass.is_last || held_bytes_ == 0) return kMaxCountBytes + held_bytes_;
  return schema_.groups.counts ? 0 : kMaxCountBytes;
}

std::unique_ptr<Batch> StreamMerger::open_batch(const Pass& pass, std::vector<Offer>& offers) {
  const u64 start = load_start(pass);
  const u64 front = kMaxCountBytes + held_bytes_ - start;
  u64 size = front;
  for (const auto& cursor : pass.cursors) {
    offers.push_back({size, size + cursor->offer().size(), cursor->is_last_offer()});
    size = offers.back().end;
  }
  u8* load = worker_.load(0, start + size) + start;
  upload(pass, offers, load);
  std::unique_ptr<Batch> batch = worker_.open(
      pass.rules, {.data = load, .size = size, .counted_bytes = start == 0 ? front : 0});
  return batch->bytes_in() == size ? std::move(batch) : nullptr;
}

// A GPU copies from the ring's pinned memory several times faster than from the cursors'.
void StreamMerger::upload(const Pass& pass, std::span<const Offer> offers, u8* load) {
  if (offers.empty()) return;
  const u64 step = setup_.ring.buffer_bytes();
  const u64 first = offers.front().begin;
  setup_.threads.for_each(ceil_div(offers.back().end - first, step), [&](u64 piece) {
    const u64 begin = first + piece * step;
    const u64 end = std::min(begin + step, offers.back().end);
    const Lease staged = plan_.on_gpu() ? setup_.ring.acquire() : Lease();
    for (auto offer = std::ranges::upper_bound(offers, begin, {}, &Offer::end);
         offer != offers.end() && offer->begin < end; ++offer) {
      const u64 from = std::max(begin, offer->begin);
      const Bytes part = pass.cursors[offer - offers.begin()]->offer().subspan(
          from - offer->begin, std::min(end, offer->end) - from);
      if (plan_.on_gpu()) {
        std::ranges::copy(part, staged.buffer().data() + (from - begin));
      } else {
        setup_.backend.upload(load + from, part);
      }
    }
    if (plan_.on_gpu()) setup_.backend.upload(load + begin, staged.buffer().first(end - begin));
  });
}

void StreamMerger::refuse_bad_value(const Pass& pass, std::span<const Offer> offers,
                                    Batch& batch) const {
  const std::optional<u32> bad = batch.bad_record();
  if (!bad) return;
  const u64 start = batch.start_of(*bad);
  const auto offer = std::ranges::upper_bound(offers, start, {}, &Offer::end);
  const u32 first =
      partition_point<u32>(0, *bad, [&](u32 row) { return batch.start_of(row) < offer->begin; });
  const MergeCursor& cursor = *pass.cursors[offer - offers.begin()];
  const auto size = static_cast<u32>(batch.start_of(*bad + 1) - start - 1);
  throw_bad_value(schema_, {cursor.offer().data() + (start - offer->begin), size},
                  cursor.place(*bad - first));
}

void StreamMerger::take(Pass& pass, std::span<const Position> taken) {
  u64 taken_bytes = 0;
  for (u64 i = 0; i < taken.size(); ++i) {
    MergeCursor& cursor = *pass.cursors[i];
    // Under a limit, an earlier pass may spill records that the last one never takes.
    const bool is_input = schema_.limit != kUnlimited ? pass.is_last : !cursor.is_spilled_merge();
    if (setup_.see_input && is_input) setup_.see_input(cursor.offer().first(taken[i].offset));
    if (pass.is_last) totals_.records_in += taken[i].rank;
    cursor.take(taken[i].offset, taken[i].rank);
    taken_bytes += taken[i].offset;
  }
  pass.size.after_round(pass.offered_bytes, pass.head_bytes, taken_bytes);
}

void StreamMerger::hold_back(const Occurrence& record, u64 start) {
  held_bytes_ = record.size;
  if (record.size == 0) return;
  u8* load = worker_.load(0, kMaxCountBytes + record.size);
  worker_.move(load + kMaxCountBytes, load + start + record.offset, record.size);
  if (!schema_.groups.counts) return;
  // Leading zeros give every count the same size, so that the record need not move again.
  std::array<u8, kMaxCountBytes> digits{};
  digits.back() = schema_.format.count_style().end;
  u64 rest = record.count;
  for (u32 at = kMaxCountBytes - 1; at-- > 0; rest /= 10)
    digits[at] = static_cast<u8>('0' + rest % 10);
  setup_.backend.upload(load, digits);
}

void StreamMerger::narrow(Pass& pass) {
  const bool is_narrowest = pass.cursors.size() <= 2;
  if (is_narrowest && setup_.cursors.shares == pass.cursors.size()) {
    throw Error(ErrorCode::kOutOfMemory,
                "the keys of the inputs' current records do not fit in the memory budget; raise " +
                    mention(plan_.on_gpu() ? Setting::kGpuMemory : Setting::kMemory));
  }
  pass.writer.flush();  // Frees the ring, and the log if this pass spills too.
  for (const auto& cursor : pass.cursors) cursor->set_aside();
  // Inputs that have ended still had their shares.
  if (is_narrowest) return setup_.cursors.divide(pass.cursors.size());
  totals_.extra_passes = std::max(totals_.extra_passes, ++depth_);
  const auto middle = pass.cursors.begin() + std::ssize(pass.cursors) / 2;
  Cursors halves;
  for (const auto& [begin, end] :
       {std::pair(pass.cursors.begin(), middle), std::pair(middle, pass.cursors.end())}) {
    Cursors half(std::make_move_iterator(begin), std::make_move_iterator(end));
    halves.push_back(half.size() == 1
                         ? std::move(half.front())
                         : std::make_unique<MergeCursor>(setup_.cursors, spill(std::move(half))));
  }
  --depth_;
  pass.cursors = std::move(halves);
  setup_.cursors.divide(pass.cursors.size());
}

}  // namespace gpusort
