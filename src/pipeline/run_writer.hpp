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

  void append(Batch& batch);
  [[nodiscard]] const Run& run() const { return index_.run(); }

 private:
  /// Gathers, compresses, checksums and writes `blocks`, which start at `offset`, and fills in
  /// their extents.
  void store(const Batch& batch, u64 offset, std::vector<Block>& blocks);

  Session& session_;
  IndexWriter index_;
};

}  // namespace gpusort
