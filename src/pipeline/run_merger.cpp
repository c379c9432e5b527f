#include "pipeline/run_merger.hpp"

namespace gpusort {
namespace {

/// An earlier pass thins a group only within each window. It may so keep more records than the
/// last pass will, and cannot tell when it has enough.
u64 limit_of(const Schema& schema, const MergeMark& start) {
  return !start.is_last && schema.groups.spans_windows() ? kUnlimited : schema.limit;
}

}  // namespace

RunMerger::RunMerger(Session& session, BufferRing& ring, std::span<Run> runs,
                     const MergeMark& start)
    : session_(session),
      loader_(session, ring),
      mark_(start),
      total_bytes_(totals_of(runs).total.bytes),
      plan_(plan_merge(session.plan, survey(session, runs))),
      cursor_(session.index, runs, merge_order(session.rules.schema)),
      wanted_(limit_of(session.rules.schema, start) - start.records),
      follows_groups_(start.is_last && session.rules.schema.groups.spans_windows()) {
  session_.spill.flush();
  session_.arrange(plan_.areas);
  cursor_.skip(start.blocks, [&](std::span<const Place> places) {
    session_.spill.discard(places, total_bytes_);
  });
  if (follows_groups_ && session.rules.schema.groups.keeps_last) look_ahead(runs);
}

void RunMerger::look_ahead(std::span<const Run> runs) {
  WindowCursor cursor(session_.index, runs, merge_order(session_.rules.schema));
  cursor.skip(mark_.blocks, [](std::span<const Place>) {});
  std::vector<EdgeGroups> windows;
  for (Progress progress{Progress::Phase::kMerging, 0, total_bytes_};
       const auto window = cursor.next(plan_.window, plan_.max_blocks);) {
    const u64 bytes = window->volume.bytes;
    const Address address = session_.load(0, bytes);
    loader_.load(*window, address, std::nullopt);
    TaskGroup loading;
    loader_.then(loading, [] {});
    loading.wait();
    windows.push_back(
        open_window(session_, address, bytes, anchors_of(*window))->edge_groups(window->cuts));
    progress.bytes = std::min(progress.bytes + bytes, total_bytes_);
    session_.progress(progress);
  }
  for (u64 later = 0; !windows.empty(); windows.pop_back()) {
    const EdgeGroups& edges = windows.back();
    later_records_.push_back(edges.trailing > 0 ? later : 0);
    later = edges.leading + (edges.is_one ? later : 0);
  }
}

u64 RunMerger::count_outside(const PendingWindow& pending) {
  if (session_.rules.schema.groups.keeps_last) {
    const u64 later = later_records_.back();
    later_records_.pop_back();
    return later;
  }
  const EdgeGroups edges = pending.batch->edge_groups(pending.cuts);
  return std::exchange(mark_.group_records,
                       edges.trailing + (edges.is_one ? mark_.group_records : 0));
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
    loader_.load(*window, pending.address, last_loaded_);
    if (session_.loads() > 1) last_loaded_ = pending.address;
    // Unless a later attempt may read them again, the blocks are of no more use.
    std::vector<Place> unused;
    if (!session_.journal.is_durable()) unused.swap(window->finished);
    loader_.then(pending.loading, [this, unused = std::move(unused)] {
      if (!unused.empty()) session_.spill.discard(unused, total_bytes_);
    });
    pending.anchors = anchors_of(*window);
    pending.cuts = std::move(window->cuts);
    pending.blocks_passed = window->blocks_passed;
    pending.finished = std::move(window->finished);
  }
  load_has_failed_ = false;
}

void RunMerger::merge(PendingWindow& pending, u64 limit) {
  pending.loading.wait();
  if (pending.bytes == 0) return;
  pending.batch = open_window(session_, pending.address, pending.bytes, pending.anchors);
  pending.batch->merge(pending.cuts, {limit, /*is_run=*/!mark_.is_last,
                                      follows_groups_ ? count_outside(pending) : 0});
}

Batch* RunMerger::next() {
  if (!pending_.empty()) pending_.pop_front();
  if (wanted_ == 0 && !session_.rules.hashes) return nullptr;
  while (pending_.size() < session_.loads()) {
    PendingWindow& pending = pending_.emplace_back();
    pending.loading.run(load_thread_,
                        [this, &pending, number = dealt_++] { load(pending, number); });
  }

  // Windows merge one at a time under a limit, or if groups span them, since each one's share
  // depends on the one before. They also do if the host encodes keys, since it has memory for only
  // one window's keys.
  const Schema& schema = session_.rules.schema;
  const u64 at_once = schema.limit != kUnlimited || follows_groups_ || schema.needs_host_encoder()
                          ? 1
                          : session_.workspaces();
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
