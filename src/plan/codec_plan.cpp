#include "plan/codec_plan.hpp"

#include <algorithm>
#include <bit>

#include "base/mention.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"
#include "plan/tuning.hpp"

namespace gpusort {

using namespace tuning;

namespace {

/// A budget that lends up to this much keeps its limit on the size of a record.
u64 lendable_bytes(u64 host_bytes) { return host_bytes / 8 * 3; }

}  // namespace

DecoderPlan plan_decoders(const Budget& budget, u64 least_bytes, u64 at_once) {
  // 9/16, so that the smallest budget holds zstd's usual 8 MiB window.
  const u64 most = budget.host_bytes / 16 * 9;
  const u64 needed = least_bytes * std::min<u64>(at_once, 2);
  if (needed > most) {
    throw Error(ErrorCode::kOutOfMemory, "decompressing takes " + format_size(needed) +
                                             " for a window, over half of the memory budget; use " +
                                             mention_size(Setting::kMemory, 2 * needed) +
                                             " or more");
  }
  const u64 usual = std::min(budget.host_bytes / kDecoderShare, kMaxDecoderBytes);
  at_once = std::min(at_once, std::max<u64>(lendable_bytes(budget.host_bytes) / least_bytes, 2));
  return {.bytes = std::max(least_bytes, usual / at_once), .at_once = at_once};
}

DecoderPlan plan_sort_decoders(const Budget& budget, u64 least_bytes, u64 inputs) {
  const DecoderPlan one = plan_decoders(budget, least_bytes, 1);
  const u64 at_once =
      std::min({inputs, u64{budget.threads}, budget.host_bytes / 16 * 3 / least_bytes});
  if (at_once < 2) return one;
  const u64 bytes = std::max(least_bytes, one.bytes / 2 / at_once);
  return {.bytes = bytes, .spare_bytes = one.bytes - bytes, .at_once = at_once};
}

void throw_decoders_need(u64 needed, u64 inputs) {
  throw Error(
      ErrorCode::kOutOfMemory,
      needed * inputs <= kMaxDecoderBytes
          ? "use " + mention_size(Setting::kMemory, kDecoderShare * needed * inputs) + " or more"
          : "use fewer inputs at once, or decompress this one first");
}

BacklogPlan plan_backlog(u64 host_bytes, const DecoderPlan& decoders, u64 input_bytes,
                         bool may_interleave) {
  const u64 room =
      std::min(host_bytes / (may_interleave ? kInterleavedBacklogShare : kBacklogShare),
               lendable_bytes(host_bytes) - decoders.total_bytes());
  const u64 pieces = (decoders.at_once + 1) * kBacklogPieces;
  const u64 piece_bytes = std::clamp(std::bit_floor(room / pieces), kPageBytes, kBacklogPieceBytes);
  const u64 useful = std::min(4 * input_bytes, may_interleave ? kMaxInterleavedBytes : kUnlimited);
  return {piece_bytes, std::max(std::min(room, useful) / piece_bytes, pieces) * piece_bytes};
}

EncoderPlan plan_encoder(const Budget& budget, const std::function<u64(u64)>& worker_bytes) {
  const u64 room = budget.host_bytes / kEncoderShare;
  u64 frame_bytes = kMaxFrameBytes;
  while (frame_bytes > kMinFrameBytes && budget.threads * worker_bytes(frame_bytes) > room)
    frame_bytes /= 2;
  const u64 workers = std::clamp<u64>(room / worker_bytes(frame_bytes), 1, budget.threads);
  // Each buffer of the outgoing ring may have its compressed form beside it.
  const u64 waiting = std::min(budget.host_bytes / kRingShare, kMaxBuffers * kGpuPieceBytes);
  return {frame_bytes, static_cast<unsigned>(workers),
          workers * worker_bytes(frame_bytes) + waiting};
}

}  // namespace gpusort
