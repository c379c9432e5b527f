// From the records of a StreamMerger to the pieces of a result.
#pragma once

#include <functional>
#include <vector>

#include "pipeline/stream_merger.hpp"

namespace gpusort {

/// Collects small appends into pieces of one size.
class PieceBuilder {
 public:
  /// `consume` gets no empty piece, and must copy what it keeps.
  PieceBuilder(u64 piece_bytes, std::function<void(Bytes)> consume)
      : piece_(piece_bytes), consume_(std::move(consume)) {}

  void append(Bytes bytes);
  /// Passes on a last, shorter piece.
  void flush();

 private:
  std::vector<u8> piece_;
  u64 size_ = 0;
  std::function<void(Bytes)> consume_;
};

struct MergeTotals {
  u64 records_in = 0;
  u64 records_out = 0;
  u64 input_hash = 0;    ///< The sum of `hash_record` over the records that were read.
  u64 dropped_hash = 0;  ///< The sum of `hash_record` over the records that were dropped.
};

/// Appends the merged records to `result`. As the schema says, it drops or counts those that equal
/// the one before, and stops reading at the limit. The totals have hashes only if `hashes`.
[[nodiscard]] MergeTotals drain(StreamMerger& merger, const Schema& schema, PieceBuilder& result,
                                bool hashes);

}  // namespace gpusort
