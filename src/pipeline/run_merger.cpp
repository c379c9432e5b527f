#include "pipeline/run_merger.hpp"

#include "pipeline/window_loader.hpp"

namespace gpusort {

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
  session_.memory.arrange(plan_.areas);
  cursor_.skip(start.blocks, [&](std::span<const Place> places) {
    session_.spill.discard(places, total_bytes_);
  });
}

void RunMerger::checkpoint() {
  session_.folder->manifest().merge = mark_;
  session_.checkpoint(Manifest::Step::kWindow);
  session_.spill.discard(finished_, total_bytes_);
}

void RunMerger::start_loading() {
  is_loading_ = true;
  load_ = (load_ + 1) % session_.memory.loads();
  loading_.run(load_thread_, [this] {
    window_ = cursor_.next(plan_.window, plan_.max_blocks);
    if (!window_) return;
    load_window(session_, ring_, *window_, session_.memory.load(load_, window_->volume.bytes));
    if (session_.folder == nullptr) session_.spill.discard(window_->finished, total_bytes_);
  });
}

Batch* RunMerger::next() {
  batch_.reset();
  if (wanted_ == 0 && !session_.rules.hash_dropped) return nullptr;
  if (!is_loading_) start_loading();
  loading_.wait();
  is_loading_ = false;
  if (!window_) return nullptr;

  const Cuts cuts = std::move(window_->cuts);
  finished_ = std::move(window_->finished);
  mark_.blocks = window_->blocks_passed;
  const u64 bytes = window_->volume.bytes;
  const bool counted = session_.rules.schema.duplicates == Duplicates::kCount;
  std::vector<u64> anchors;
  for (u64 offset = 0; const Block& block : window_->blocks) {
    add_anchor(anchors, std::exchange(offset, offset + block.volume.bytes));
  }
  const Load load{.data = session_.memory.load(load_, bytes),
                  .size = bytes,
                  .counted_bytes = counted ? bytes : 0,
                  .anchors = anchors};
  if (session_.memory.loads() > 1) start_loading();
  batch_ = session_.backend.open(session_.rules, load, session_.memory.workspace());
  batch_->merge(cuts, wanted_);
  wanted_ -= batch_->records();
  mark_.records += batch_->records();
  session_.dropped_hash += batch_->dropped_hash();
  return batch_.get();
}

}  // namespace gpusort
