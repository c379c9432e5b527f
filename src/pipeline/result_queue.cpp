#include "pipeline/result_queue.hpp"

namespace gpusort {

ResultQueue::ResultQueue(Session& session, Pipeline& pipeline)
    : session_(session), pipeline_(pipeline) {
  thread_.post([this] { produce(); });
}

ResultQueue::~ResultQueue() {
  const std::lock_guard lock(mutex_);
  is_abandoned_ = true;
  ready_.clear();  // The producer may be waiting for these buffers.
}

std::optional<ResultQueue::Item> ResultQueue::next() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return has_ended_ || ready_.contains(taken_); });
  if (failure_) std::rethrow_exception(failure_);
  auto node = ready_.extract(taken_++);
  return node ? std::optional(std::move(node.mapped())) : std::nullopt;
}

void ResultQueue::produce() {
  std::exception_ptr failure;
  try {
    for (Batch* batch = nullptr; !is_abandoned() && (batch = pipeline_.pull()) != nullptr;)
      gather(*batch);
  } catch (...) {
    failure = std::current_exception();
  }
  const std::lock_guard lock(mutex_);
  failure_ = std::move(failure);
  has_ended_ = true;
  changed_.notify_all();
}

void ResultQueue::gather(Batch& batch) {
  TaskGroup tasks;
  for (Position at; at.offset < batch.bytes();) {
    Lease piece = session_.outgoing->acquire();
    tasks.check();
    if (is_abandoned()) return;
    const u64 room = piece.buffer().size();
    Position end = batch.position_at(at.offset + room);
    if (end.rank == at.rank) end.offset = at.offset + room;
    piece.set_data(0, end.offset - at.offset);
    tasks.run(session_.pool, [this, &batch, offset = at.offset, number = started_++,
                              item = Item{std::move(piece), end.rank - at.rank}]() mutable {
      batch.gather(offset, item.piece.data());
      deliver(number, std::move(item));
    });
    at = end;
  }
  tasks.wait();
}

void ResultQueue::deliver(u64 number, Item item) {
  const std::lock_guard lock(mutex_);
  if (!is_abandoned_) ready_.emplace(number, std::move(item));
  changed_.notify_all();
}

bool ResultQueue::is_abandoned() {
  const std::lock_guard lock(mutex_);
  return is_abandoned_;
}

}  // namespace gpusort
