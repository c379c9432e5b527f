// From the options, and what this machine has, to a budget.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpusort/options.hpp"
#include "plan/plan.hpp"

namespace gpusort {

/// The host's share of the budget. It starts no GPU. Each call counts as another sort, and so gets
/// a smaller default while earlier budgets live.
[[nodiscard]] Budget host_budget(const Options& options);

/// The folders to spill to, for a sort whose output lies in `output_folder` if it is a file.
[[nodiscard]] std::vector<std::string> temp_folders(
    const Options& options, const std::optional<std::string>& output_folder);

/// Starts the GPUs, and gives each worker an equal budget. Workers on one GPU share its memory cap,
/// and those that do not fit in it are dropped. Throws if a GPU is unusable. `budget` must come
/// from `host_budget`.
[[nodiscard]] Budget with_gpus(const Options& options, Budget budget, const Workload& workload,
                               u64 read_ahead);

/// Throws for a path with a NUL, at which the system would cut it off.
void check_path(const std::string& path);

}  // namespace gpusort
