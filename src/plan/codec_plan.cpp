#include "plan/codec_plan.hpp"

#include <algorithm>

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
  return {std::max(least_bytes, usual / at_once), at_once == 1 ? budget.threads : 0, at_once};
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
