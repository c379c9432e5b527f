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

MergeLoad load_of(std::span<const Run> runs) {
  MergeLoad load;
  for (const Run& run : runs) load.add(run.total, run.largest_block);
  return load;
}

RunMerger::RunMerger(Session& session, BufferRing& ring, std::span<const Run> runs,
                     const MergeMark& start)
    : session_(session),
      ring_(ring),
      mark_(start),
      total_bytes_(load_of(runs).total.bytes),
      plan_(plan_merge(session.plan, load_of(runs))),
      cursor_(session.index, runs, session.rules.schema.slice.descending),
      wanted_(session.rules.schema.limit - start.records) {
  session_.spill.flush();
  session_.arrange(plan_.areas);
  cursor_.skip(start.blocks, [&](std::span<const Place> places) {
    session_.spill.discard(places, total_bytes_);
  });
}

void RunMerger::checkpoint() {
  session_.folder->manifest().merge = mark_;
  session_.checkpoint(Manifest::Step::kWindow);
  session_.spill.discard(turns_.front().finished, total_bytes_);
}

void RunMerger::load(Turn& turn, u64 number) {
  if (std::exchange(load_has_failed_, true)) return;  // The caller will not get this far.
  if (std::optional<Window> window = cursor_.next(plan_.window, plan_.max_blocks)) {
    turn.bytes = window->volume.bytes;
    turn.address = session_.load(number, turn.bytes);
    load_window(session_, ring_, *window, turn.address, last_loaded_);
    if (session_.loads() > 1) last_loaded_ = turn.address;
    if (session_.folder == nullptr) session_.spill.discard(window->finished, total_bytes_);
    if (session_.rules.schema.format.is_framed) turn.anchors = anchors_of(*window);
    turn.cuts = std::move(window->cuts);
    turn.blocks_passed = window->blocks_passed;
    turn.finished = std::move(window->finished);
  }
  load_has_failed_ = false;
}

void RunMerger::merge(Turn& turn, u64 limit) {
  turn.loading.wait();
  if (turn.bytes == 0) return;
  const bool counted = session_.rules.schema.duplicates == Duplicates::kCount;
  turn.batch = turn.address.worker->open(session_.rules, {.data = turn.address.data,
                                                          .size = turn.bytes,
                                                          .counted_bytes = counted ? turn.bytes : 0,
                                                          .anchors = turn.anchors});
  turn.batch->merge(turn.cuts, limit);
}

Batch* RunMerger::next() {
  if (!turns_.empty()) turns_.pop_front();
  if (wanted_ == 0 && !session_.rules.hash_dropped) return nullptr;
  while (turns_.size() < session_.loads()) {
    Turn& turn = turns_.emplace_back();
    turn.loading.run(load_thread_, [this, &turn, number = dealt_++] { load(turn, number); });
  }

  // What a limit leaves to a window is known only after the last, and the host has room to encode
  // the keys of one.
  const Schema& schema = session_.rules.schema;
  const u64 workers = session_.workers.size();
  const u64 at_once = schema.limit != kUnlimited || schema.needs_host_encoder() ? 1 : workers;
  for (u64 i = 1; i < at_once; ++i) {
    Turn& turn = turns_[i];
    if (std::exchange(turn.is_merging, true)) continue;
    Worker& worker = session_.worker(dealt_ - turns_.size() + i);
    turn.merging.run(worker.thread(), [this, &turn] { merge(turn, kUnlimited); });
  }
  Turn& turn = turns_.front();
  turn.is_merging ? turn.merging.wait() : merge(turn, wanted_);
  if (!turn.batch) return nullptr;

  wanted_ -= turn.batch->records();
  mark_.blocks = turn.blocks_passed;
  mark_.records += turn.batch->records();
  session_.dropped_hash += turn.batch->dropped_hash();
  return turn.batch.get();
}

}  // namespace gpusort
