#include "api/resources.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/machine.hpp"
#include "cpu/cpu_backend.hpp"
#include "gpu/gpu_backend.hpp"
#include "gpusort/error.hpp"
#include "io/file.hpp"

namespace gpusort {
namespace {

/// Returns the GPU's share of the budget. Throws if there is no GPU to use.
u64 gpu_budget(const Options& options, const Budget& budget) {
  const u64 usable =
      start_gpu(budget.devices.front()) / 10 * 9;  // Not all that is reported can be had.
  if (usable < kMinBudget) {
    throw Error(ErrorCode::kGpu, "no usable GPU: its memory is full; use --backend cpu");
  }
  return std::clamp(options.gpu_memory().value_or(usable), kMinBudget, usable);
}

}  // namespace

Budget host_budget(const Options& options) {
  if (options.threads() == 0U) throw Error(ErrorCode::kInvalidArgument, "a sort needs a thread");
  if (options.devices().size() > 1)
    throw Error(ErrorCode::kInvalidArgument, "a sort can use only one GPU");
  const std::optional<u64> memory = options.memory();
  const std::optional<unsigned> threads = options.threads();
  const u64 wanted = memory ? *memory : available_memory() / 2;
  const u64 bytes = std::max(std::min(wanted, mappable_memory()), kMinBudget);
  return {.host_bytes = bytes,
          .devices = options.devices().empty() ? std::vector{current_gpu()} : options.devices(),
          .threads = usable_threads(bytes, threads ? *threads : available_threads()),
          .run_size = std::max<u64>(options.run_size().value_or(kUnlimited), 1),
          .run_memory = options.resume_dir() ? 0 : options.run_memory().value_or(kUnlimited),
          .compression = options.spill_compression(),
          .is_resumable = options.resume_dir().has_value()};
}

std::vector<std::string> temp_folders(const Options& options,
                                      const std::optional<std::string>& output_folder) {
  if (const std::optional<std::string>& folder = options.resume_dir()) return {*folder};
  if (!options.temp_dirs().empty()) return options.temp_dirs();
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

bool wants_gpu(const Options& options, const Budget& budget, const Workload& workload) {
  return options.backend() == BackendChoice::kGpu ||
         (options.backend() == BackendChoice::kAuto && gpu_pays_off(workload, budget.threads));
}

bool gives_way_to_cpu(const Options& options, const Error& failure) {
  if (failure.code() != ErrorCode::kGpu || options.backend() != BackendChoice::kAuto) return false;
  const std::string_view reason = failure.what();
  options.note_callback()("sorting on the CPU: " + std::string(reason.substr(0, reason.find(';'))));
  return true;
}

Plan choose_plan(const Options& options, Budget budget, const Workload& workload, u64 read_ahead) {
  if (options.backend() == BackendChoice::kGpu) {
    budget.gpu_bytes = gpu_budget(options, budget);
  } else if (wants_gpu(options, budget, workload)) {
    try {
      budget.gpu_bytes = gpu_budget(options, budget);
    } catch (const Error& failure) {
      budget.held_bytes += read_ahead;
      if (machine_has_gpu()) std::ignore = gives_way_to_cpu(options, failure);
    }
  }
  return make_plan(budget, workload);
}

Resources::Resources(const Plan& plan, MemoryMeter& host_memory, StageClock& clock,
                     const std::atomic<bool>* cancelled)
    : held_bytes_(plan.budget.held_bytes),
      host_memory_(host_memory),
      pool_(plan.budget.threads, cancelled) {
  host_memory_.set_limits(plan.budget.host_bytes - plan.unmetered_bytes(), plan.budget.host_bytes);
  gpu_memory_.set_limits(plan.budget.gpu_bytes.value_or(0), plan.budget.gpu_bytes.value_or(0));
  backend_ = plan.on_gpu() ? make_gpu_backend(plan.budget.devices.front(), plan, pool_,
                                              host_memory_, gpu_memory_, clock)
                           : make_cpu_backend(pool_, host_memory_, clock);
}

void Resources::report(Stats& stats) const {
  stats.backend = backend_->name();
  stats.peak_host_bytes = held_bytes_ + host_memory_.peak();
  stats.peak_gpu_bytes = gpu_memory_.peak();
}

}  // namespace gpusort
