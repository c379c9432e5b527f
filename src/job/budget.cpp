#include "job/budget.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "base/errors.hpp"
#include "base/machine.hpp"
#include "base/mention.hpp"
#include "gpu/gpu_backend.hpp"
#include "gpu/traits.hpp"
#include "gpusort/error.hpp"
#include "io/file.hpp"
#include "plan/default_budget.hpp"
#include "plan/memory_claim.hpp"

namespace gpusort {
namespace {

constexpr u64 kMaxWorkers = 64;

/// Starts a GPU and returns its memory cap. An integrated GPU's memory comes out of `budget`,
/// unless the user has set the host's memory cap.
u64 start_and_cap_gpu(int device, const Options& options, Budget& budget, const Workload& workload,
                      u64 read_ahead) {
  const u64 free = start_gpu(device);
  const u64 usable = usable_gpu_bytes(free);
  if (usable < kMinBudget) {
    throw Error(ErrorCode::kGpu,
                "no usable GPU: the memory of GPU " + std::to_string(device) + " is full",
                "use " + mention(Setting::kBackend, "cpu"));
  }
  const GpuTraits traits = gpu_traits(device);
  const std::optional<u64> gpu_cap = options.gpu_memory();
  const std::optional<u64> host_cap = options.memory();
  u64 cap = std::clamp(gpu_cap.value_or(usable), kMinBudget, usable);
  if (!gpu_cap && !traits.has_virtual_memory) cap = std::min(cap, plain_gpu_bytes(workload));

  MemoryClaim& claim = *budget.claim;
  if (traits.is_integrated && !host_cap)
    return cede_to_integrated_gpu(budget, cap, gpu_cap.has_value(), read_ahead);
  if (gpu_cap) return cap;
  return std::min(cap, traits.is_integrated
                           ? integrated_gpu_share(claim.host_bytes(), host_cap.value_or(0))
                           : claim.gpu_bytes(traits.id, free));
}

/// Moves the folder with the most free space to the front, if the first has less than half as much.
/// Indexes and other small files go only to the first folder.
std::vector<std::string> roomy_first(std::vector<std::string> folders) {
  const auto room = [](const std::string& folder) {
    return status_of(folder) ? FileSystem::of(folder).free_bytes : 0;
  };
  const auto roomiest = std::ranges::max_element(folders, {}, room);
  if (room(folders.front()) < room(*roomiest) / 2) std::iter_swap(folders.begin(), roomiest);
  return folders;
}

}  // namespace

void check_path(const std::string& path) {
  if (path.find('\0') != std::string::npos)
    throw FileError(ErrorCode::kInvalidArgument, path, "a path cannot hold a NUL");
}

Budget host_budget(const Options& options) {
  std::ranges::for_each(options.temp_dirs(), check_path);
  if (options.threads() == 0U) throw Error(ErrorCode::kInvalidArgument, "a sort needs a thread");
  if (options.devices().size() > kMaxWorkers) {
    throw Error(ErrorCode::kInvalidArgument,
                "a sort can use " + std::to_string(kMaxWorkers) + " GPUs at most");
  }
  const std::optional<u64> memory = options.memory();
  const std::optional<unsigned> threads = options.threads();
  auto claim = std::make_shared<MemoryClaim>();
  const u64 wanted = memory ? *memory : claim->host_bytes();
  const u64 bytes = std::max(std::min(wanted, mappable_memory()), kMinBudget);
  return {.host_bytes = bytes,
          .devices = options.devices().empty() ? std::vector{current_gpu()} : options.devices(),
          .threads = usable_threads(bytes, threads ? *threads : available_threads()),
          .run_size = std::max<u64>(options.run_size().value_or(kUnlimited), 1),
          .run_memory = options.resume_dir() ? 0 : options.run_memory().value_or(kUnlimited),
          .compression = options.spill_compression(),
          .keeps_runs = options.resume_dir().has_value(),
          .claim = std::move(claim)};
}

std::vector<std::string> temp_folders(const Options& options,
                                      const std::optional<std::string>& output_folder) {
  if (const std::optional<std::string>& folder = options.resume_dir()) return {*folder};
  if (!options.temp_dirs().empty()) return roomy_first(options.temp_dirs());
  const char* variable = std::getenv("TMPDIR");
  if (variable != nullptr && *variable != '\0') return {variable};
  const auto is_writable = [](const std::string& folder) {
    return ::eaccess(folder.c_str(), W_OK | X_OK) == 0;
  };
  if (output_folder && !is_in_memory(*output_folder) && is_writable(*output_folder)) {
    return {*output_folder};
  }
  return {is_writable("/var/tmp") ? "/var/tmp" : "/tmp"};
}

Budget with_gpus(const Options& options, Budget budget, const Workload& workload, u64 read_ahead) {
  u64 each = kUnlimited;
  std::vector<int> devices;
  for (const int device : std::set(budget.devices.begin(), budget.devices.end())) {
    const u64 cap = start_and_cap_gpu(device, options, budget, workload, read_ahead);
    const u64 workers = std::min<u64>(std::ranges::count(budget.devices, device), cap / kMinBudget);
    devices.insert(devices.end(), workers, device);
    each = std::min(each, cap / workers);
  }
  budget.devices = std::move(devices);
  budget.gpu_bytes = each;
  return budget;
}

}  // namespace gpusort
