#include "pipeline/worker.hpp"

#include <algorithm>

namespace gpusort {
namespace {

/// The step of a move or a download. Every workspace has room for it.
constexpr u64 kCopyStepBytes = Footprint::kConstantBytes / 2;

}  // namespace

void Worker::arrange(const Areas& areas) {
  if (loads() >= areas.loads && loads_[0]->capacity() >= areas.load_bytes &&
      workspaces() >= areas.workspaces && workspace(0).capacity() >= areas.workspace_bytes) {
    return;
  }
  // A region may take all its memory when it is made, so the old ones must go first.
  loads_.clear();
  workspaces_.clear();
  while (workspaces() < areas.workspaces)
    workspaces_.emplace_back(backend_.make_region(areas.workspace_bytes));
  while (loads() < areas.loads) loads_.push_back(backend_.make_region(areas.load_bytes));
}

void Worker::join_workspaces() {
  const u64 bytes = workspaces() * workspace(0).capacity();
  workspaces_.clear();
  workspaces_.emplace_back(backend_.make_region(bytes));
}

u8* Worker::load(unsigned index, u64 bytes) {
  loads_[index]->commit(bytes + kReadSlack);
  return loads_[index]->data();
}

void Worker::move(u8* target, const u8* source, u64 bytes) {
  if (target == source) return;
  const Arena::Scope scope(workspace(0));
  u8* between = workspace(0).take<u8>(std::min(bytes, kCopyStepBytes));
  for (u64 done = 0, size = 0; done < bytes; done += size) {
    size = std::min(bytes - done, kCopyStepBytes);
    const u64 offset = target < source ? done : bytes - done - size;
    backend_.copy(between, source + offset, size);
    backend_.copy(target + offset, between, size);
  }
}

void Worker::download(const u8* source, u64 bytes, const std::function<void(Bytes)>& consume) {
  std::vector<u8> piece;
  for (u64 done = 0; done < bytes; done += piece.size()) {
    piece.resize(std::min(bytes - done, kCopyStepBytes));
    backend_.copy(piece.data(), source + done, piece.size());
    consume(piece);
  }
}

std::unique_ptr<Batch> Worker::open(const BatchRules& rules, const Load& load, unsigned index) {
  ++batches_;
  return backend_.open(rules, load, workspace(index));
}

std::unique_ptr<BatchBuilder> Worker::begin(const BatchRules& rules, unsigned index) {
  ++batches_;
  return backend_.begin(rules, rules.plan.keyed_ahead, workspace(index));
}

void copy_between(const Address& source, const Address& target, u64 bytes, BufferRing& ring) {
  Backend& from = source.worker->backend();
  if (source.worker == target.worker) return from.copy(target.data, source.data, bytes);
  for (u64 done = 0; done < bytes; done += ring.buffer_bytes()) {
    const Lease lease = ring.acquire();
    const MutableBytes piece = lease.buffer().first(std::min(ring.buffer_bytes(), bytes - done));
    from.copy(piece.data(), source.data + done, piece.size());
    (target + done).upload(piece);
  }
}

}  // namespace gpusort
