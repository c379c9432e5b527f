#include "plan/plan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>

#include "base/intrinsics.hpp"
#include "base/mention.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

using namespace tuning;

/// Each area is rounded up to whole pages of GPU memory. This is for two loads and a workspace.
constexpr u64 kGpuRoundingBytes = 3 * kGpuPageBytes;

/// The host cap that limits the size of a record. It counts as smaller if so much of it is lent
/// (see Budget::lend) that the rest has no room for the longest records.
u64 host_cap(const Budget& budget) {
  return std::min(budget.host_bytes + budget.lent_bytes,
                  ceil_div(budget.host_bytes, budget.longest_records) * kRecordShare);
}

u64 smaller_budget(const Budget& budget) {
  return std::min(host_cap(budget),
                  budget.gpu_bytes ? *budget.gpu_bytes + budget.encoder_gpu_bytes : kUnlimited);
}

/// The part of the budget that huge pages of a mapped output take while threads work on them.
u64 mapped_bytes(const Budget& budget) {
  const HugePageBudget pages = plan_huge_pages(budget);
  if (pages.threads == 0) return 0;
  const u64 bytes = budget.threads * kHugePageBytes + pages.threads * pages.step_bytes;
  return bytes - std::min(bytes, kMappedAllowanceBytes);
}

u64 host_overhead(const Plan& plan) {
  return plan.unmetered_bytes() + 2 * plan.ring_bytes + plan.codecs * plan.extent_bytes;
}

void plan_rings(Plan& plan, const Workload& workload) {
  const Budget& budget = plan.budget;
  const u64 ring_limit = budget.host_bytes / kRingShare;
  const bool leaves_gpu = workload.input_bytes > budget.gpu_bytes;
  const u64 gpu_piece = workload.is_slow_to_read ? kGpuDiskPieceBytes
                        : leaves_gpu             ? kGpuSpillPieceBytes
                                                 : kGpuPieceBytes;
  const u64 piece_limit = std::min(
      {plan.on_gpu() ? gpu_piece : kCpuPieceBytes, ring_limit / kMinBuffers,
       budget.gpu_bytes.value_or(kUnlimited) / (16 * kGpuLanes),
       workload.size_is_certain ? workload.input_bytes.value_or(0) / kMinBuffers : kUnlimited,
       budget.run_size});
  plan.piece_bytes = std::bit_floor(
      std::max(piece_limit, budget.keeps_runs ? kResumablePieceBytes : kMinPieceBytes));
  plan.ring_bytes = plan.piece_bytes *
                    std::min({budget.threads + kSpareBuffers,
                              kMaxBuffers * kGpuPieceBytes / std::max(gpu_piece, kGpuPieceBytes),
                              ring_limit / plan.piece_bytes});
}

/// Sets aside the memory for runs' indexes and codecs, and leaves the rest to the backend.
void plan_spilling(Plan& plan) {
  const Budget& budget = plan.budget;
  plan.index_bytes = std::min(budget.host_bytes / kIndexShare, kMaxIndexBytes);
  plan.extent_bytes = std::min(
      (budget.keeps_runs ? kResumablePieceBytes : plan.piece_bytes) - kPageBytes, kMaxExtentBytes);
  plan.codecs = static_cast<unsigned>(
      std::clamp<u64>(budget.host_bytes / kCodecShare / (plan.extent_bytes + kZstdContextBytes), 1,
                      budget.threads));
  plan.backend_bytes =
      plan.on_gpu() ? plan.gpu_area_bytes() : budget.host_bytes - host_overhead(plan);
}

/// The workspace for `bytes` of input, with room to spare where the sample may mislead.
u64 expected_workspace(const Workload& workload, u64 bytes) {
  const Footprint& footprint = workload.footprint;
  const Volume expected =
      workload.sample.scaled_to(footprint.records_vary ? bytes + bytes / 16 : bytes);
  return expected.records > kMaxBatchRecords ? kUnlimited / 2 : footprint.workspace(expected);
}

/// Like `expected_workspace`, but with room for the keys of one long record, whatever the sample.
u64 needed_workspace(const Plan& plan, const Workload& workload, u64 bytes) {
  const u64 long_keys =
      plan.footprint.keys_vary ? std::min(2 * plan.max_record_bytes, plan.backend_bytes / 4) : 0;
  return std::max(expected_workspace(workload, bytes),
                  plan.footprint.workspace({bytes, 1, long_keys}));
}

/// The size of a load for `bytes`. On the CPU, it may start anywhere in its first page.
u64 padded_load(const Plan& plan, u64 bytes) {
  return bytes + kReadSlack + (plan.on_gpu() ? 0 : kPageBytes);
}

bool plan_one_batch(Plan& plan, const Workload& workload) {
  const u64 bytes = workload.input_bytes.value_or(0);
  const u64 load_bytes = padded_load(plan, bytes);
  if (!workload.size_is_certain || bytes > plan.budget.run_size ||
      load_bytes + needed_workspace(plan, workload, bytes) > plan.backend_bytes) {
    return false;
  }
  plan.batch_bytes = bytes;
  plan.areas = {1, load_bytes,
                plan.footprint.records_vary ? plan.backend_bytes - load_bytes
                                            : needed_workspace(plan, workload, bytes)};
  return true;
}

void plan_packing(Plan& plan) {
  const u64 cap = plan.budget.gpu_bytes.value_or(0);
  if (cap < kMinPackingBytes) return;
  plan.tray_bytes =
      std::clamp(round_down(cap / kTrayShare, kGpuPageBytes), kGpuPageBytes, kMaxTrayBytes);
  if (plan.budget.compression != SpillCompression::kNone && cap / kCoderShare >= kMinCoderBytes)
    plan.coder_bytes = std::min(round_down(cap / kCoderShare, kGpuPageBytes), kMaxCoderBytes);
  plan.backend_bytes -= kGpuTrays * plan.tray_bytes + plan.coder_bytes;
}

/// The areas for batches of `bytes`. *Deep* areas have a workspace for each load, which are joined
/// if the keys of one record need that. Others have two loads and one workspace.
Areas areas_for_batches(const Plan& plan, const Workload& workload, u64 bytes, bool is_deep) {
  const u64 longest = plan.footprint.records_vary ? plan.max_record_bytes : workload.sample.bytes;
  const u64 load_bytes = padded_load(plan, std::max(bytes, longest));
  const u64 needed = needed_workspace(plan, workload, bytes);
  if (!is_deep) return {2, load_bytes, needed};
  return {kDeepLoads, load_bytes,
          std::max({expected_workspace(workload, bytes), ceil_div(needed, kDeepLoads),
                    plan.footprint.workspace({load_bytes, 1})}),
          kDeepLoads};
}

/// The size beyond which a GPU's batches gain less than its memory would as a tier.
u64 sufficient_batch(const Plan& plan, const Workload& workload) {
  const u64 input = workload.input_bytes.value_or(0) * workload.parts;
  const u64 for_windows =
      std::max(static_cast<u64>(std::sqrt(static_cast<double>(input) * kBytesPerRunInWindow)),
               kGpuWindowBytes);
  if (input > plan.backend_bytes) {
    const bool spares_disk =
        workload.is_slow_to_read && input / kMaxTieredBudgets <= plan.backend_bytes;
    return for_windows / (spares_disk ? kDiskBatchShare : 1);
  }
  // An input whose size is only a guess should not have to merge if it fits one batch. A merge's
  // windows are too small for several files of a split output to be written at once.
  const u64 whole = input + input / 2;
  const Areas areas = areas_for_batches(plan, workload, whole, /*is_deep=*/true);
  const bool may_be_one_batch = !workload.size_is_certain &&
                                areas.workspace_bytes <= plan.backend_bytes &&
                                plan.bytes_of(areas) <= plan.backend_bytes;
  return std::max(for_windows, may_be_one_batch ? whole : 0);
}

/// Gives runs the GPU memory that batches of a sufficient size leave.
void plan_gpu_tier(Plan& plan, const Workload& workload) {
  if (workload.has_limit) return;
  const u64 batch =
      std::min({sufficient_batch(plan, workload), plan.budget.run_size,
                kMaxBatchRecords * (workload.sample.bytes / workload.sample.records)});
  // A merge must hold three of the longest records, with their keys.
  const u64 for_longest = !plan.footprint.records_vary ? 0
                          : plan.footprint.keys_vary   ? 6 * plan.max_record_bytes
                                                       : 4 * plan.max_record_bytes;
  const u64 kept = std::max(
      {plan.bytes_of(areas_for_batches(plan, workload, batch, /*is_deep=*/true)), for_longest,
       workload.size_is_certain ? 0 : plan.backend_bytes / kUnknownInputShare});
  const u64 spare = std::min(plan.backend_bytes - std::min(plan.backend_bytes, kept),
                             plan.budget.run_memory / plan.budget.devices.size());
  if (plan.tray_bytes > 0) plan.gpu_tier_bytes = round_down(spare, kGpuPageBytes);
  plan.backend_bytes -= plan.gpu_tier_bytes;
}

/// A GPU leaves the host's memory to the runs. The CPU shares it with them.
void plan_tiers(Plan& plan, const Workload& workload) {
  const Budget& budget = plan.budget;
  // When the host encodes keys for a GPU, a long record and its key pass through host memory.
  const u64 for_keys = plan.on_gpu() && workload.encodes_on_host ? 3 * plan.max_record_bytes : 0;
  const u64 spare = budget.host_bytes - host_overhead(plan) - for_keys;
  const u64 input_bytes = workload.input_bytes.value_or(0);
  const bool is_large = input_bytes / kMaxTieredBudgets > budget.host_bytes;
  // An input whose size is only a guess, such as a compressed one, should not have to merge if it
  // fits one batch.
  const bool may_be_one_batch =
      plan.expects_one_batch() ||
      (input_bytes > 0 && !workload.size_is_certain && input_bytes <= budget.run_size &&
       2 * input_bytes + expected_workspace(workload, input_bytes) <= plan.backend_bytes);
  const bool shares = !plan.on_gpu() && !may_be_one_batch && !workload.has_limit && !is_large;
  const u64 kept = shares ? std::min(spare - spare / kCpuBatchShare, budget.run_memory) : 0;
  plan.working_bytes = plan.backend_bytes - kept;
  // If batches may turn out small, runs may use all the memory that the batches leave.
  const bool has_rest = plan.on_gpu() || may_be_one_batch || workload.has_limit ||
                        budget.run_size < plan.working_bytes / 4;
  plan.tier_bytes = has_rest ? std::min(spare, budget.run_memory - plan.run_memory_bytes()) : kept;
  plan.expects_disk = input_bytes > plan.run_memory_bytes();
}

/// The largest batch that fits in such areas, or 0.
u64 largest_batch(const Plan& plan, const Workload& workload, bool is_deep) {
  const u64 too_large = partition_point<u64>(1, plan.backend_bytes, [&](u64 bytes) {
    const Areas areas = areas_for_batches(plan, workload, bytes, is_deep);
    return areas.workspace_bytes <= plan.backend_bytes &&
           plan.bytes_of(areas) <= plan.backend_bytes &&
           2 * bytes + expected_workspace(workload, bytes) <= plan.working_bytes;
  });
  return std::min(too_large - 1, plan.budget.run_size);
}

bool wants_deep_areas(const Plan& plan, const Workload& workload) {
  if (!plan.on_gpu() || workload.has_limit) return false;
  const u64 batch = largest_batch(plan, workload, /*is_deep=*/true);
  if (batch == plan.budget.run_size) return true;
  return batch >= kMinDeepBatchBytes &&
         batch / ceil_div(workload.input_bytes.value_or(0) * workload.parts + 1, batch) >=
             2 * kMaxEdgeShare * kWorthwhileBlockBytes;
}

void plan_batches(Plan& plan, const Workload& workload) {
  const u64 unit = plan.footprint.records_vary ? 1 : workload.sample.bytes;
  const bool is_deep = wants_deep_areas(plan, workload);
  plan.batch_bytes = std::max(unit, round_down(largest_batch(plan, workload, is_deep), unit));
  Areas& areas = plan.areas = areas_for_batches(plan, workload, plan.batch_bytes, is_deep);
  areas.workspace_bytes = 0;
  areas.workspace_bytes =
      (plan.backend_bytes - std::min(plan.backend_bytes, plan.bytes_of(areas))) / areas.workspaces;
}

/// A GPU encodes keys while their load fills, if its workspace is free by then. The tables get as
/// much room beyond the sample as the workspace has, up to a quarter.
void plan_keying(Plan& plan, const Workload& workload) {
  if (!plan.on_gpu() || plan.areas.workspaces < plan.areas.loads) return;
  const u64 bytes = plan.batch_bytes;
  const u64 too_large = partition_point<u64>(bytes, bytes + bytes / 4 + 1, [&](u64 assumed) {
    const Volume room = workload.sample.scaled_to(assumed);
    return room.records <= kMaxBatchRecords &&
           plan.footprint.workspace(room) <= plan.areas.workspace_bytes;
  });
  if (too_large > bytes) plan.keyed_ahead = workload.sample.scaled_to(too_large - 1);
}

void plan_blocks(Plan& plan, const Workload& workload) {
  // A window needs as much memory as a batch, so it has the same size.
  const u64 window = std::max<u64>(plan.batch_bytes, 1);
  const u64 runs =
      std::max<u64>(workload.parts * (workload.input_bytes ? ceil_div(*workload.input_bytes, window)
                                                           : kAssumedRuns),
                    2);
  const u64 smallest = std::clamp<u64>(plan.budget.run_size / 64, 1, kMinBlockBytes);
  // Larger blocks leave less room for more runs than expected, and each task of a cluster reads a
  // block of every run twice.
  const u64 worthwhile = workload.size_is_certain && workload.parts == 1
                             ? std::min(kWorthwhileBlockBytes, window / runs / (2 * kMaxEdgeShare))
                             : 0;
  plan.block_bytes =
      std::clamp(std::max(window / runs / kBestEdgeShare, worthwhile), smallest,
                 std::min({kMaxBlockBytes, plan.piece_bytes / 4, plan.extent_bytes / 4 * 3}));
}

/// Returns the end of a message, which names the budget and the caps that would do.
std::string budget_and_remedy(const Budget& budget, u64 needed) {
  // Codecs take at most the same fraction of a larger cap, so scale the advice by it.
  const u64 cap = needed * ceil_div(budget.host_bytes + budget.lent_bytes, host_cap(budget));
  std::string caps = host_cap(budget) < needed ? mention_size(Setting::kMemory, cap) : "";
  if (budget.gpu_bytes.value_or(kUnlimited) < needed) {
    caps += (caps.empty() ? "" : " ") +
            mention_size(Setting::kGpuMemory, needed * budget.workers_per_gpu());
  }
  return "the " + format_size(smaller_budget(budget)) + " memory budget; use " + caps + " or more";
}

}  // namespace

u64 Plan::unmetered_bytes() const {
  // The first codec's zstd context is not counted, so that the smallest budgets work. It fits in
  // the 16 MiB by which RSS may exceed the budget.
  return budget.held_bytes + index_bytes + budget.threads * kThreadBytes +
         (codecs - 1) * kZstdContextBytes +
         std::max(mapped_bytes(budget), std::min(budget.threads * piece_bytes, ring_bytes));
}

u64 Plan::host_bytes() const {
  const u64 for_batches = on_gpu() ? 0 : areas.total();
  const u64 for_runs = expects_one_batch() ? 0 : tier_bytes;
  return std::min(host_overhead(*this) + for_batches + for_runs,
                  std::max(budget.host_bytes, host_overhead(*this) + for_batches));
}

u64 Plan::gpu_bytes() const {
  if (!on_gpu()) return 0;
  const u64 for_runs = kGpuTrays * tray_bytes + coder_bytes + gpu_tier_bytes;
  return (bytes_of(areas) + for_runs + lane_bytes() + kGpuRoundingBytes) * budget.workers_per_gpu();
}

u64 Plan::bytes_of(const Areas& divided) const {
  const u64 rounding = (divided.loads + divided.workspaces) * kGpuPageBytes;
  return divided.total() + (on_gpu() ? rounding - std::min(rounding, kGpuRoundingBytes) : 0);
}

u64 Plan::gpu_area_bytes() const {
  return budget.gpu_bytes.value_or(0) - lane_bytes() - kGpuRoundingBytes;
}

HugePageBudget plan_huge_pages(const Budget& budget) {
  if (budget.host_bytes < kMinBudgetForHugePages) return {};
  const u64 room = budget.host_bytes / kMappedShare + kMappedAllowanceBytes;
  // What is left after one huge page for each writing thread.
  const u64 spare = room - std::min(room, budget.threads * kHugePageBytes);
  const u64 step =
      std::clamp(std::bit_floor(spare / budget.threads), kHugePageBytes, kHugePageStepBytes);
  return {static_cast<unsigned>(std::min<u64>(spare / step, budget.threads)), step};
}

unsigned usable_threads(u64 host_bytes, unsigned wanted) {
  return static_cast<unsigned>(
      std::clamp<u64>(host_bytes / kThreadShare / kThreadBytes, 1, wanted));
}

Plan begin_plan(const Budget& budget, const Workload& workload) {
  Plan plan{.budget = budget, .footprint = workload.footprint};
  plan.max_record_bytes = std::min(smaller_budget(budget) / kRecordShare, kGiB);
  if (!plan.footprint.records_vary) {
    const u64 longest = std::max(workload.sample.bytes, workload.sample.key_bytes);
    if (longest > plan.max_record_bytes) throw_record_too_long(budget, std::nullopt, longest);
  }
  plan_rings(plan, workload);
  return plan;
}

Plan make_plan(const Budget& budget, const Workload& workload) {
  Plan plan = begin_plan(budget, workload);
  plan_spilling(plan);
  const bool is_one_batch = plan_one_batch(plan, workload);
  if (plan.on_gpu() && !is_one_batch) {
    plan_packing(plan);
    plan_gpu_tier(plan, workload);
  }
  plan_tiers(plan, workload);
  if (!is_one_batch) plan_batches(plan, workload);
  plan_keying(plan, workload);
  plan_blocks(plan, workload);
  return plan;
}

void throw_record_too_long(const Budget& budget, std::optional<u64> number, u64 bytes) {
  const std::string record = number ? "record " + std::to_string(*number) : "each record";
  if (bytes > kGiB) throw Error(ErrorCode::kBadInput, record + " is over the limit of 1 GiB");
  throw Error(ErrorCode::kOutOfMemory, record + " takes " + std::to_string(bytes) +
                                           " bytes, over an eighth of " +
                                           budget_and_remedy(budget, bytes * kRecordShare));
}

void throw_keys_too_long(const Budget& budget, u64 number, u64 bytes) {
  const std::string keys = "the keys of record " + std::to_string(number);
  if (bytes >= kEndlessKeyBytes) {
    throw Error(ErrorCode::kBadInput, keys + " are over the limit of 3 GiB; use fewer keys");
  }
  const u64 needed = std::max(bytes * kRecordShare, 2 * smaller_budget(budget));
  throw Error(ErrorCode::kOutOfMemory, keys + " take " + std::to_string(bytes) +
                                           " bytes, too much for " +
                                           budget_and_remedy(budget, needed));
}

}  // namespace gpusort
