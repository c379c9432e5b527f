#include "pipeline/run_former.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "pipeline/run_writer.hpp"

namespace gpusort {
namespace {

/// A batch on its way to a run.
struct Spill {
  // `spilling_` waits for this before it reuses the worker. It is declared first, so that it
  // completes after the batch is destroyed.
  Completion done;
  std::unique_ptr<Batch> batch;
  TaskGroup sorting;
};

}  // namespace

RunFormer::RunFormer(Session& session, BufferRing& ring, const std::vector<Origin>& origins)
    : session_(session),
      origins_(origins),
      limit_(session.plan.batch_bytes),
      rows_(session.rules.schema, origins, session.note),
      load_(session, ring) {
  Checkpoint earlier = session_.journal.recover();
  runs_ = std::move(earlier.runs);
  records_ = numbered_ = earlier.records_in;
  has_spilled_ = !runs_.empty();
  session_.arrange(session_.plan.areas);
  load_.begin(0, 0);
  // Growing a load step by step is for inputs of unknown size.
  if (session_.plan.expects_one_batch()) std::ignore = load_.start(limit_);
}

u8* RunFormer::land(u64 ahead, u64 size, bool page_aligned) {
  if (session_.plan.on_gpu() || long_record_ || load_.size() + ahead + size > limit_)
    return nullptr;
  return load_.land(ahead, size, page_aligned);
}

void RunFormer::push(Lease piece) {
  load_.check();
  spill_.check();
  for (; seen_origins_ < origins_.size() && origins_[seen_origins_].offset <= pushed_bytes_;
       ++seen_origins_) {
    if (origins_[seen_origins_].is_jump) jump_to(origins_[seen_origins_]);
  }
  if (long_record_ || piece.size() > limit_ - load_.size()) {
    return push(piece.size(), [&](u8* target, u64 offset, u64 bytes) {
      session_.worker(turn_).backend().upload(target, piece.data().subspan(offset, bytes));
    });
  }
  pushed_bytes_ += piece.size();
  load_.append(std::move(piece));
}

void RunFormer::push(u64 size, const Put& put) {
  for (u64 offset = 0, bytes = 0; offset < size; offset += bytes) {
    spill_.check();
    if (load_.size() == limit_ && !long_record_) switch_loads();
    if (long_record_) load_.clear();
    bytes = std::min(size - offset, limit_ - load_.size());
    put(load_.start(bytes).data + load_.size(), offset, bytes);
    load_.advance(bytes);
    pushed_bytes_ += bytes;
    if (long_record_) measure_long_record(bytes);
  }
}

void RunFormer::wait_for_spills(u64 count) {
  for (; spilling_.size() > count; spilling_.pop_front()) spilling_.front().wait();
  spill_.check();
}

void RunFormer::next_load(u64 carried) {
  wait_for_spills(session_.loads() - 1);
  load_.begin(++turn_, pushed_bytes_ - carried);
}

std::unique_ptr<Batch> RunFormer::open_with_room(const Load& load) {
  try {
    return load_.open(load);
  } catch (const Error& failure) {
    if (failure.code() != ErrorCode::kOutOfMemory || session_.worker(turn_).workspaces() == 1)
      throw;
  }
  wait_for_spills(0);
  for (Worker& worker : session_.workers) worker.join_workspaces();
  return load_.open(load);
}

std::unique_ptr<Batch> RunFormer::open_batch(u64 begin) {
  // A later batch of the same load needs the workspace of the last one.
  wait_for_spills(begin > 0 ? 0 : session_.workspaces() - 1);
  const u64 offset = pushed_bytes_ - (load_.size() - begin);
  std::vector<u64> anchors = {0};
  for (const u64 mark : marks_) {
    if (mark < pushed_bytes_) add_anchor(anchors, mark - offset);
  }
  const std::vector<Provenance> provenance = provenance_from(offset);
  const Load records{.data = load_.start().data + begin,
                     .size = load_.size() - begin,
                     .max_bytes = session_.plan.batch_bytes,
                     .first_number = records_ + 1,
                     .counted_bytes = counted_bytes_,
                     .anchors = anchors,
                     .first_tag = numbered_,
                     .provenance = provenance};
  std::unique_ptr<Batch> batch = open_with_room(records);
  rows_.check(*batch, offset, records_);
  while (!marks_.empty() && marks_.front() < offset + batch->bytes_in()) marks_.pop_front();
  records_ += batch->records_in();
  found_parts_ = found_parts_.value_or(0) | batch->found_parts();
  numbered_ += batch->numbers_taken();
  after_batch_ = rows_.mark(offset + batch->bytes_in(), records_);
  counted_bytes_ -= std::min(counted_bytes_, batch->bytes_in());
  return batch;
}

std::vector<Provenance> RunFormer::provenance_from(u64 offset) const {
  if (!session_.rules.schema.shuffles()) return {};
  if (origins_.empty()) return {{.input_offset = offset}};
  std::vector<Provenance> list;
  for (auto origin = std::ranges::upper_bound(origins_, offset, {}, &Origin::offset) - 1;
       origin != origins_.end() && origin->offset < pushed_bytes_; ++origin) {
    const u64 start = std::max(origin->offset, offset);
    list.push_back({start - offset, origin->number, origin->bytes_before + start - origin->offset});
  }
  return list;
}

void RunFormer::switch_loads() {
  const Plan& plan = session_.plan;
  expect(!plan.expects_one_batch(), "an input of certain size fits in its load");
  std::unique_ptr<Batch> batch = open_batch(0);
  if (batch->records_in() == 0) {  // The first record has not ended yet.
    if (load_.size() >= plan.max_record_bytes) {
      long_record_ = std::make_unique<RecordMeter>(session_.rules.schema.format);
      measure_long_record(load_.size());
    }
    limit_ = std::max(load_.size(), std::min(2 * load_.size(), plan.max_record_bytes));
    return;
  }
  const Address rest = load_.start() + batch->bytes_in();
  const u64 rest_bytes = load_.size() - batch->bytes_in();
  // A load cannot hold records with tags beside those without.
  const Schema& schema = session_.rules.schema;
  const bool may_stay = schema.limit != kUnlimited && schema.tag == Tag::kNone;
  if (may_stay) batch->sort(run_goal());
  const bool stays =
      may_stay && !session_.journal.is_durable() && batch->bytes() <= batch->bytes_in() / 4 * 3;
  if (stays) {
    count_dropped(*batch);
    spilling_.emplace_back();  // An idle group: the batch used a turn, but spills nothing.
    next_load(batch->bytes() + rest_bytes);
    reload(*batch, pushed_bytes_ - rest_bytes - batch->bytes());
  } else {
    spill(std::move(batch), *rest.worker, /*is_sorted=*/may_stay);
    next_load(rest_bytes);
  }
  copy_between(rest, load_.start(rest_bytes) + load_.size(), rest_bytes, *session_.outgoing);
  load_.advance(rest_bytes);
  limit_ = std::max(plan.batch_bytes, load_.size());
}

void RunFormer::jump_to(const Origin& origin) {
  if (load_.size() > 0) {
    std::ignore = end_load(/*may_keep=*/false);
    next_load(0);
    limit_ = session_.plan.batch_bytes;
  }
  stretch_ = {origin.number, origin.bytes_before};
}

void RunFormer::count_dropped(const Batch& batch) {
  blank_rows_ += batch.blank_rows();
  session_.dropped_hash += batch.dropped_hash();
}

void RunFormer::reload(Batch& batch, u64 offset) {
  constexpr u64 kMarkSpacing = 64 * kAnchorSpacing;
  for (u64 mark = ceil_div(batch.bytes(), kMarkSpacing);
       session_.rules.schema.format.states_size() && mark > 0; --mark) {
    marks_.push_front(offset + batch.position_at(mark * kMarkSpacing).offset);
  }
  const Lease lease = session_.outgoing->acquire();
  const Address target = load_.start(batch.bytes());
  while (load_.size() < batch.bytes()) {
    const MutableBytes piece =
        lease.buffer().first(std::min<u64>(lease.buffer().size(), batch.bytes() - load_.size()));
    batch.gather(load_.size(), piece);
    (target + load_.size()).upload(piece);
    load_.advance(piece.size());
  }
  records_ -= batch.records();  // The next batch counts these records again.
  if (session_.rules.schema.groups.counts) counted_bytes_ += batch.bytes();
}

void RunFormer::spill(std::unique_ptr<Batch> batch, Worker& worker, bool is_sorted) {
  auto spill = std::make_unique<Spill>();
  spill->batch = std::move(batch);
  spill->done = spilling_.emplace_back().after([] {});
  has_spilled_ = true;
  if (!is_sorted)
    spill->sorting.run(worker.thread(),
                       [&batch = *spill->batch, goal = run_goal()] { batch.sort(goal); });
  spill_.run(spill_thread_, [this, &worker, spill = std::move(spill), end = after_batch_,
                             records = records_, stretch = stretch_] {
    spill->sorting.wait();
    count_dropped(*spill->batch);
    if (spill->batch->records() == 0) return;
    RunWriter writer(session_);
    writer.append(*spill->batch, worker);
    const auto place = std::ranges::upper_bound(run_stretches_, stretch);
    runs_.insert(runs_.end() - (run_stretches_.end() - place), writer.run());
    run_stretches_.insert(place, stretch);
    session_.journal.record_run(session_.storage(), writer.run(), end, records - blank_rows_);
  });
}

void RunFormer::measure_long_record(u64 bytes) {
  const Address start = load_.start();
  start.worker->download(start.data, bytes, [&](Bytes piece) { long_record_->feed(piece); });
  if (!long_record_->is_settled()) return;
  if (long_record_->has_unclosed_quote()) throw_unfinished();
  throw_record_too_long(session_.plan.budget, records_ + 1, long_record_->bytes());
}

void RunFormer::throw_unfinished() const {
  throw_unfinished_record(session_.rules.schema, rows_.place(records_));
}

std::unique_ptr<Batch> RunFormer::end_load(bool may_keep) {
  if (long_record_) throw_unfinished();
  for (u64 begin = 0; begin < load_.size();) {
    std::unique_ptr<Batch> batch = open_batch(begin);
    if (batch->records_in() == 0) throw_unfinished();
    if (may_keep && !has_spilled_ && batch->bytes_in() == load_.size()) {
      batch->sort({session_.rules.schema.limit});
      count_dropped(*batch);
      return batch;
    }
    begin += batch->bytes_in();
    spill(std::move(batch), session_.worker(turn_), /*is_sorted=*/false);
  }
  return nullptr;
}

std::unique_ptr<Batch> RunFormer::finish(bool wants_runs) {
  std::unique_ptr<Batch> only_batch = end_load(/*may_keep=*/!wants_runs);
  spill_.wait();
  if (found_parts_ && records() > 0)
    note_absent_paths(session_.rules.schema, *found_parts_, session_.note,
                      /*is_of_task=*/wants_runs);
  return only_batch;
}

}  // namespace gpusort
