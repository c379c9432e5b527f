#include "plan/table_plan.hpp"

#include <algorithm>
#include <bit>

#include "base/errors.hpp"
#include "plan/tuning.hpp"

namespace gpusort {

using namespace tuning;

/// The pieces that the sort may hold before the lanes have to wait.
constexpr u64 kLentPieces = 8;

u64 TablePlan::pieces() const { return lanes * (pieces_per_lane + 1) + kLentPieces; }

TablePlan plan_tables(const Budget& budget, const TableNeeds& needs) {
  const u64 half = std::min(budget.host_bytes / kTableShare, kMaxTableBytes) / 2;
  TablePlan plan{.own_bytes = half};
  plan.batch_bytes = std::min(half / 16, std::min(budget.threads, 4U) * kTableBytesPerThread);
  const u64 cursor_bytes = std::min(needs.cursor_bytes, budget.host_bytes) + 3 * plan.batch_bytes;
  const u64 writer_bytes = needs.leaves * kWriterBytesPerLeaf +
                           std::min(needs.chunk_bytes, budget.host_bytes) * kWriterCopiesOfValue;
  const u64 buffers =
      std::clamp(std::max(cursor_bytes, writer_bytes) / 4 * 5, half, budget.host_bytes / 2);
  plan.writers = std::max<u64>(
      buffers / std::max(2 * needs.leaves * kWriterBytesPerLeaf, kMinTableWriterBytes), 1);
  plan.module_bytes = buffers + kModuleAllowanceBytes;
  plan.lent_bytes = buffers + half;

  // A lane helps only if it can hold its whole group until that group's turn.
  const u64 encoder_bytes = 2 * plan.batch_bytes;
  plan.lanes = static_cast<unsigned>(std::clamp<u64>(
      std::min(buffers / cursor_bytes, half / 8 * 7 / (needs.group_bytes + encoder_bytes)), 1,
      budget.threads));
  plan.piece_bytes = std::clamp(std::bit_floor(half / 8 / kLentPieces), kPageBytes, kMiB);
  const u64 backlog = std::min(half / 8 * 7 / plan.lanes - encoder_bytes,
                               plan.lanes > 1 ? 2 * needs.group_bytes : 2 * plan.batch_bytes);
  plan.pieces_per_lane = std::max<u64>(backlog / plan.piece_bytes, 2);
  return plan;
}

TableWriterPlan plan_table_writer(const TablePlan& plan, u64 files, unsigned threads) {
  return {
      .chunk_bytes = std::min(plan.own_bytes / files / 8, threads * kTableChunkBytesPerThread),
      .group_bytes = std::min((plan.lent_bytes - plan.own_bytes) / files / 2, kMaxRowGroupBytes)};
}

DecodePlan plan_decoding(const Plan& plan, u64 growth, u64 leaves) {
  const u64 share = plan.budget.host_bytes / kHeaderShare;
  const u64 most = kDecodedPiecesPerThread * plan.budget.threads;
  const u64 piece =
      std::min(plan.piece_bytes, std::max(share / growth / most, kTableBytesPerThread));
  const u64 pieces =
      std::clamp<u64>(share / (piece * growth + leaves * kArrayBytesPerLeaf), 1, most);
  // malloc keeps for each thread what its arrays have taken.
  const u64 threads = std::clamp<u64>(pieces / 2, 1, plan.budget.threads);
  return {static_cast<unsigned>(threads), piece, pieces * piece};
}

void require_dictionary_room(u64 bytes, const Budget& budget) {
  if (bytes <= budget.host_bytes / kHeaderShare) return;
  throw Error(ErrorCode::kOutOfMemory,
              "the dictionaries that all rows share take over a sixteenth of the memory budget",
              "raise " + mention(Setting::kMemory));
}

}  // namespace gpusort
