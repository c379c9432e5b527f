#include "pipeline/run_merger.hpp"

#include "pipeline/window_loader.hpp"

namespace gpusort {
namespace {

std::vector<u64> anchors_of(const Window& window) {
  std::vector<u64> anchors;
  for (u64 offset = 0; const Block& block : window.blocks) {
    add_anchor(anchors, std::exchange(offset, offset + block.volume.bytes));
  }
  return anchors;
}

}  // namespace

RunTotals totals_of(std::span<const Run> runs) {
  RunTotals totals;
  for (const Run& run : runs) totals.add(run.total, run.largest_block);
  return totals;
}

RunMerger::RunMerger(Session& session, BufferRing& ring, std::span<const Run> runs,
                     const MergeMark& start)
    : session_(session),
      ring_(ring),
      mark_(start),
      total_bytes_(totals_of(runs).total.bytes),
      plan_(plan_merge(session.plan, totals_of(runs))),
      cursor_(session.index, runs, session.rules.schema.slice.descending),
      wanted_(session.rules.schema.limit - start.records) {
  session_.spill.flush();
  session_.arrange(plan_.areas);
  cursor_.skip(start.blocks, [&](std::span<const Place> places) {
    session_.spill.discard(places, total_bytes_);
  });
}

void RunMerger::checkpoint() {
  session_.journal.record_window(session_.storage(), mark_);
  if (!pending_.front().finished.empty())
    session_.spill.discard(pending_.front().finished, total_bytes_);
}

void RunMerger::load(PendingWindow& pending, u64 number) {
  // An earlier window failed, so the caller will never ask for this one.
  if (std::exchange(load_has_failed_, true)) return;
  if (std::optional<Window> window = cursor_.next(plan_.window, plan_.max_blocks)) {
    pending.bytes = window->volume.bytes;
    pending.address = session_.load(number, pending.bytes);
    load_window(session_, ring_, *window, pending.address, last_loaded_);
    if (session_.loads() > 1) last_loaded_ = pending.address;
    // Unless a later attempt may read them again, the blocks are of no more use.
    if (!session_.journal.is_durable())
      session_.spill.discard(std::exchange(window->finished, {}), total_bytes_);
    if (session_.rules.schema.format.states_size()) pending.anchors = anchors_of(*window);
    pending.cuts = std::move(window->cuts);
    pending.blocks_passed = window->blocks_passed;
    pending.finished = std::move(window->finished);
  }
  load_has_failed_ = false;
}

void RunMerger::merge(PendingWindow& pending, u64 limit) {
  pending.loading.wait();
  if (pending.bytes == 0) return;
  const bool counted = session_.rules.schema.duplicates == Duplicates::kCount;
  pending.batch =
      pending.address.worker->open(session_.rules, {.data = pending.address.data,
                                                    .size = pending.bytes,
                                                    .counted_bytes = counted ? pending.bytes : 0,
                                                    .anchors = pending.anchors});
  pending.batch->merge(pending.cuts, limit);
}

Batch* RunMerger::next() {
  if (!pending_.empty()) pending_.pop_front();
  if (wanted_ == 0 && !session_.rules.hashes) return nullptr;
  while (pending_.size() < session_.loads()) {
    PendingWindow& pending = pending_.emplace_back();
    pending.loading.run(load_thread_,
                        [this, &pending, number = dealt_++] { load(pending, number); });
  }

  // Windows merge one at a time under a limit, since each one's share depends on the one before.
  // They also do if the host encodes keys, since it has memory for only one window's keys.
  const Schema& schema = session_.rules.schema;
  const u64 workers = session_.workers.size();
  const u64 at_once = schema.limit != kUnlimited || schema.needs_host_encoder() ? 1 : workers;
  for (u64 i = 1; i < at_once; ++i) {
    PendingWindow& pending = pending_[i];
    if (std::exchange(pending.is_merging, true)) continue;
    Worker& worker = session_.worker(dealt_ - pending_.size() + i);
    pending.merging.run(worker.thread(), [this, &pending] { merge(pending, kUnlimited); });
  }
  PendingWindow& pending = pending_.front();
  pending.is_merging ? pending.merging.wait() : merge(pending, wanted_);
  if (!pending.batch) return nullptr;

  wanted_ -= pending.batch->records();
  mark_.blocks = pending.blocks_passed;
  mark_.records += pending.batch->records();
  session_.dropped_hash += pending.batch->dropped_hash();
  return pending.batch.get();
}

}  // namespace gpusort
