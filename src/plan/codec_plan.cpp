#include "plan/codec_plan.hpp"

#include <algorithm>
#include <bit>

#include "base/mention.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"
#include "plan/tuning.hpp"

namespace gpusort {

using namespace tuning;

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
  at_once = std::min(at_once, most / least_bytes);
  return {.bytes = std::max(least_bytes, usual / at_once), .at_once = at_once};
}

DecoderPlan plan_sort_decoders(const Budget& budget, u64 least_bytes, u64 inputs) {
  const DecoderPlan one = plan_decoders(budget, least_bytes, 1);
  const u64 at_once =
      std::min({inputs, u64{budget.threads}, budget.host_bytes / kBacklogShare / least_bytes});
  if (at_once < 2) return one;
  DecoderPlan several = plan_decoders(budget, least_bytes, at_once);
  several.most_bytes = one.bytes;
  return several;
}

BacklogPlan plan_backlog(u64 host_bytes, const DecoderPlan& decoders, u64 input_bytes,
                         bool may_interleave) {
  // A budget that lends up to three eighths keeps its limit on the size of a record.
  const u64 room =
      std::min(host_bytes / (may_interleave ? kInterleavedBacklogShare : kBacklogShare),
               host_bytes / 8 * 3 - decoders.at_once * decoders.bytes);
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
