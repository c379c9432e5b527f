#pragma once

#include "pipeline/session.hpp"
#include "run/index.hpp"

namespace gpusort {

/// Writes sorted batches, each following the last in order, as one run. The run can be read once
/// the session's spill store is flushed. One writer at a time.
class RunWriter {
 public:
  /// See IndexWriter for `begun`.
  explicit RunWriter(Session& session, const Run& begun = {})
      : session_(session), index_(session.index, begun) {}

  /// `batch` lies in the memory of `worker`.
  void append(Batch& batch, Worker& worker);
  [[nodiscard]] const Run& run() const { return index_.run(); }

 private:
  /// Consecutive blocks of a batch, on their way to the spill store.
  struct Shipment {
    std::vector<BlockStart> starts;
    std::vector<Block> blocks;
    TaskGroup storing;  ///< Its tasks fill in the blocks' extents.
  };

  void send(Batch& batch, Worker& worker, u64 offset, Shipment& shipment);
  void add_to_index(Batch& batch, Shipment& shipment);

  Session& session_;
  IndexWriter index_;
};

}  // namespace gpusort
