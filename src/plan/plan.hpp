// From budgets to sizes. These are pure functions.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "base/memory.hpp"
#include "gpusort/options.hpp"
#include "plan/footprint.hpp"

namespace gpusort {

/// The smallest budget. A smaller one is raised to this.
inline constexpr u64 kMinBudget = 16 * kMiB;

/// The host memory that the sort itself keeps, however much it lends to codecs.
inline constexpr u64 kMinSortBytes = 7 * kMiB;
/// GPU memory is mapped in units of this size.
inline constexpr u64 kGpuPageBytes = 2 * kMiB;

/// The number of pieces that a GPU gathers and downloads at a time.
inline constexpr unsigned kGpuLanes = 4;
/// One upload fills PCIe while the next is being issued.
inline constexpr unsigned kGpuUploadLanes = 3;
/// One tray is packed or unpacked while the others cross PCIe.
inline constexpr unsigned kGpuTrays = 3;

class MemoryClaim;

struct Budget {
  u64 host_bytes = kMinBudget;
  u64 held_bytes = 0;  ///< The part of `host_bytes` that the caller holds, such as a header.
  std::optional<u64> gpu_bytes;    ///< Each worker's cap. Set only for the GPU backend.
  std::vector<int> devices = {0};  ///< The GPU of each worker, if it uses GPUs.
  unsigned threads = 1;
  u64 run_size = kUnlimited;
  u64 run_memory = kUnlimited;
  SpillCompression compression = SpillCompression::kAuto;
  /// Whether runs outlive the sort, and so must be readable under any other budget.
  bool keeps_runs = false;
  u64 lent_bytes = 0;  ///< What the user's cap has beyond `host_bytes`.
  /// How many of the longest records the work must have room for.
  u64 longest_records = 5;
  /// What the first GPU's cap has beyond `gpu_bytes`, for verifying and for compressing the output.
  /// Where one is 0, the host does that work.
  u64 verifier_gpu_bytes = 0;
  u64 encoder_gpu_bytes = 0;
  /// Keeps other sorts off this sort's default memory, for as long as any copy of the budget lives.
  std::shared_ptr<MemoryClaim> claim;

  /// The most workers that share one GPU, and so its cap.
  [[nodiscard]] u64 workers_per_gpu() const {
    u64 most = 0;
    for (const int device : devices)
      most = std::max<u64>(most, std::ranges::count(devices, device));
    return most;
  }

  /// Gives up memory to something that works beside the sort, such as a decoder.
  void lend(u64 bytes) {
    bytes = std::min(bytes, host_bytes - kMinSortBytes);
    host_bytes -= bytes;
    lent_bytes += bytes;
  }
};

struct Workload {
  std::optional<u64> input_bytes;
  bool size_is_certain = false;  ///< Whether `input_bytes` is a bound, not just a hint.
  Volume sample;                 ///< Typical records, at least one.
  Footprint footprint;
  bool is_slow_to_read = false;  ///< Whether the input comes from a disk or a stream.
  bool is_on_gpu = false;
  /// With a limit, batches should be large, as they hold the result so far.
  bool has_limit = false;
  bool encodes_on_host = false;
  /// What the CPU would spend on the work, as a fraction of what it would on sorting the input.
  double effort = 1;
  /// The number of tasks whose runs are merged together. Each task has `input_bytes` of input.
  u64 parts = 1;
};

/// How a backend's memory is divided. One load is filled while the other is sorted and gathered.
struct Areas {
  unsigned loads = 2;
  u64 load_bytes = 0;
  u64 workspace_bytes = 0;
  unsigned workspaces = 1;  ///< One for all loads, or one for each.

  [[nodiscard]] u64 total() const { return loads * load_bytes + workspaces * workspace_bytes; }
};

struct Plan {
  Budget budget;
  Footprint footprint;

  u64 piece_bytes = 0;  ///< One buffer of a ring.
  u64 ring_bytes = 0;   ///< Each of the two rings: one into the backend, one out of it.
  u64 index_bytes = 0;  ///< Host memory for index cursors and lists of blocks.
  u64 extent_bytes = 0;
  unsigned codecs = 1;

  u64 backend_bytes = 0;
  /// The part of `backend_bytes` that the backend is expected to use. If it needs more, runs move
  /// to disk to make room.
  u64 working_bytes = 0;
  u64 tier_bytes = 0;      ///< Host memory for runs.
  u64 gpu_tier_bytes = 0;  ///< GPU memory for runs, of each worker.
  bool expects_disk = false;
  u64 tray_bytes = 0;   ///< Each of a GPU's trays. If it is 0, the host packs runs.
  u64 coder_bytes = 0;  ///< GPU memory for compressing runs.

  Areas areas;          ///< The division of backend memory while runs are formed.
  u64 batch_bytes = 0;  ///< A batch takes more only to hold one record.
  /// The tables that a BatchBuilder sets aside. Without any, keys are encoded once a load is full.
  Volume keyed_ahead;
  u64 block_bytes = 0;
  u64 max_record_bytes = 0;

  [[nodiscard]] bool on_gpu() const { return budget.gpu_bytes.has_value(); }
  [[nodiscard]] bool expects_one_batch() const { return areas.loads == 1; }
  [[nodiscard]] u64 lane_bytes() const { return round_up(kGpuLanes * piece_bytes, kGpuPageBytes); }
  /// Host memory that lies in no Region.
  [[nodiscard]] u64 unmetered_bytes() const;
  /// The most host memory and GPU memory that the sort can take.
  [[nodiscard]] u64 host_bytes() const;
  [[nodiscard]] u64 gpu_bytes() const;
  /// What the areas of one worker may take of its GPU.
  [[nodiscard]] u64 gpu_area_bytes() const;
  /// What `divided` takes of `backend_bytes`.
  [[nodiscard]] u64 bytes_of(const Areas& divided) const;
  /// The bytes of runs that stay in the memory of the host and of all GPUs.
  [[nodiscard]] u64 run_memory_bytes() const {
    return tier_bytes + gpu_tier_bytes * budget.devices.size();
  }
};

/// How a file on a tmpfs gets huge pages.
[[nodiscard]] HugePageBudget plan_huge_pages(const Budget& budget);

/// How many of the `wanted` threads a budget of `host_bytes` has room for.
[[nodiscard]] unsigned usable_threads(u64 host_bytes, unsigned wanted);

/// The part of a plan that all work in batches shares: the longest record, and the rings. Throws if
/// the budget cannot hold a record of a fixed size.
[[nodiscard]] Plan begin_plan(const Budget& budget, const Workload& workload);

/// The plan of a sort. Throws as `begin_plan` does.
[[nodiscard]] Plan make_plan(const Budget& budget, const Workload& workload);

/// Throws the error for a record over `Plan::max_record_bytes`, with the budget that would hold it.
[[noreturn]] void throw_record_too_long(const Budget& budget, std::optional<u64> number, u64 bytes);

/// Stands for the size of keys that no budget would hold.
inline constexpr u64 kEndlessKeyBytes = u64{1} << 44;

/// Throws the error for a record whose encoded keys, of `bytes`, do not fit in the workspace.
[[noreturn]] void throw_keys_too_long(const Budget& budget, u64 number, u64 bytes);

}  // namespace gpusort
