#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "backend/backend.hpp"
#include "base/buffer_ring.hpp"
#include "base/thread_pool.hpp"

namespace gpusort {

/// A backend, its memory divided as a plan says, and a thread to sort or merge on. A sort has one
/// for each GPU that was named, or one for the CPU.
class Worker {
 public:
  explicit Worker(Backend& backend) : backend_(backend) {}

  /// Allocates at least `areas`, unless the current loads and workspace are large enough. No batch
  /// may be open.
  void arrange(const Areas& areas);

  [[nodiscard]] Backend& backend() const { return backend_; }
  [[nodiscard]] ThreadPool& thread() { return thread_; }

  [[nodiscard]] unsigned loads() const { return static_cast<unsigned>(loads_.size()); }
  /// Commits memory for the first `bytes` of load `index`, and returns its address.
  [[nodiscard]] u8* load(unsigned index, u64 bytes);

  /// Moves bytes within the worker's memory. The ranges may overlap. No batch may be open.
  void move(u8* target, const u8* source, u64 bytes);
  /// Passes `bytes` of the worker's memory to `consume`, in pieces of host memory.
  void download(const u8* source, u64 bytes, const std::function<void(Bytes)>& consume);

  /// As Backend::open. The worker's previous batch must have been destroyed.
  [[nodiscard]] std::unique_ptr<Batch> open(const BatchRules& rules, const Load& load);
  /// How many batches the worker has opened.
  [[nodiscard]] u64 batches() const { return batches_; }

 private:
  Backend& backend_;
  std::vector<std::unique_ptr<Region>> loads_;
  std::unique_ptr<Arena> workspace_;
  std::atomic<u64> batches_ = 0;
  ThreadPool thread_{1};
};

/// A place in a worker's memory.
struct Address {
  Worker* worker = nullptr;
  u8* data = nullptr;

  [[nodiscard]] Address operator+(u64 bytes) const { return {worker, data + bytes}; }
  void upload(Bytes source) const { worker->backend().upload(data, source); }
};

/// Copies within backend memory. Between two workers the bytes go through a buffer of `ring`, as
/// not all GPUs reach each other.
void copy_between(const Address& source, const Address& target, u64 bytes, BufferRing& ring);

}  // namespace gpusort
