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
  explicit Worker(Backend& backend, u32 number = 0) : backend_(backend), number_(number) {}

  /// Allocates at least `areas`, unless the current loads and workspace are large enough. No batch
  /// may be open.
  void arrange(const Areas& areas);
  /// Replaces the workspaces by one that has the memory of all. No batch may be open.
  void join_workspaces();

  [[nodiscard]] u32 number() const { return number_; }
  [[nodiscard]] Backend& backend() const { return backend_; }
  [[nodiscard]] ThreadPool& thread() { return thread_; }

  [[nodiscard]] unsigned loads() const { return static_cast<unsigned>(loads_.size()); }
  [[nodiscard]] unsigned workspaces() const { return static_cast<unsigned>(workspaces_.size()); }
  /// Commits memory for the first `bytes` of load `index`, and returns its address.
  [[nodiscard]] u8* load(unsigned index, u64 bytes);

  /// Moves bytes within the worker's memory. The ranges may overlap. No batch may be open.
  void move(u8* target, const u8* source, u64 bytes);
  /// Passes `bytes` of the worker's memory to `consume`, in pieces of host memory.
  void download(const u8* source, u64 bytes, const std::function<void(Bytes)>& consume);

  /// As Backend::open, for the load of that `index`. The previous batch in its workspace must have
  /// been destroyed.
  [[nodiscard]] std::unique_ptr<Batch> open(const BatchRules& rules, const Load& load,
                                            unsigned index = 0);
  /// As Backend::begin, likewise.
  [[nodiscard]] std::unique_ptr<BatchBuilder> begin(const BatchRules& rules, unsigned index);
  /// How many batches the worker has opened.
  [[nodiscard]] u64 batches() const { return batches_; }

 private:
  [[nodiscard]] Arena& workspace(unsigned index) { return workspaces_[index % workspaces()]; }

  Backend& backend_;
  const u32 number_;
  std::vector<std::unique_ptr<Region>> loads_;
  std::vector<Arena> workspaces_;
  std::atomic<u64> batches_ = 0;
  ThreadPool thread_{1};
};

/// A place in a worker's memory.
struct Address {
  Worker* worker = nullptr;
  u8* data = nullptr;
  unsigned load = 0;  ///< The index of the load that it lies in.

  [[nodiscard]] Address operator+(u64 bytes) const { return {worker, data + bytes, load}; }
  void upload(Bytes source) const { worker->backend().upload(data, source); }
};

/// Copies within backend memory. Between two workers the bytes go through a buffer of `ring`, as
/// not all GPUs reach each other.
void copy_between(const Address& source, const Address& target, u64 bytes, BufferRing& ring);

}  // namespace gpusort
