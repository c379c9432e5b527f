#include "job/job.hpp"

#include <algorithm>

#include "gpu/chunk_compressor.hpp"
#include "input/input_paths.hpp"
#include "io/output_file.hpp"
#include "job/budget.hpp"
#include "output/result_sink.hpp"
#include "plan/backend_choice.hpp"
#include "plan/memory_claim.hpp"
#include "plan/scan_plan.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

/// 0 if the host must compress.
u64 encoder_gpu_bytes(const Job& job, int device, u64 spare) {
  if (job.chunking == nullptr || spare == 0 || !has_nvcomp()) return 0;
  const u64 least = least_compressor_bytes(device, *job.chunking);
  if (least > spare) return 0;
  const u64 useful = std::min(job.workload.input_bytes.value_or(kUnlimited),
                              tuning::kMaxGpuEncoderBytes / tuning::kGpuEncoderBytesPerByte) *
                     tuning::kGpuEncoderBytesPerByte;
  return std::clamp(useful, least, spare);
}

std::optional<std::vector<std::string>> check_and_list(const FileRequest& request, Use use,
                                                       const std::string& work_dir) {
  std::ranges::for_each(request.inputs, check_path);
  for (const std::string& path :
       {request.output, work_dir, request.options.resume_dir().value_or("")})
    check_path(path);
  const LayoutCompiler layout(request.layout);
  layout.extras().check_use(use, request.options.verify());
  if (layout.is_verbatim()) return std::nullopt;
  return list_folders(request.inputs, request.output,
                      request.options.resume_dir().value_or(work_dir));
}

}  // namespace

ListedRequest::ListedRequest(FileRequest given, Use use, const std::string& work_dir)
    : listed_(check_and_list(given, use, work_dir)),
      request_{listed_ ? *listed_ : given.inputs, given.output, std::move(given.layout),
               std::move(given.options)} {}

std::optional<NamePattern> split_names_of(const FileRequest& request) {
  if (!LayoutCompiler::extras_of(request.layout).split.splits()) return std::nullopt;
  return NamePattern(request.output);
}

bool can_repeat(const FileRequest& request) {
  return output_folder(request.output) &&
         std::ranges::all_of(request.inputs, [](const std::string& path) {
           const std::optional<struct stat> status = status_of(path);
           return path != "-" && status && S_ISREG(status->st_mode);
         });
}

Job reading_job(const Options& options, const Source& source, const Budget& budget,
                std::vector<std::string> temp_dirs) {
  return {.options = options,
          .schema = source.schema(),
          .budget = budget,
          .temp_dirs = std::move(temp_dirs),
          .side_bytes = source.side_bytes(),
          .held_bytes = source.held_bytes(),
          .reads_pieces_back = source.inputs().decoder_bytes() > 0};
}

Job writing_job(const Options& options, const Source& source, const Budget& budget,
                std::vector<std::string> temp_dirs, const std::string& path) {
  Job job = reading_job(options, source, budget, std::move(temp_dirs));
  job.side_bytes += result_sink_bytes(source, path, budget);
  job.chunking = gpu_chunking(source, path);
  return job;
}

void set_workload(Job& job, const Source& source, const Workload& workload, u64 file_bytes,
                  const std::optional<std::string>& output_folder) {
  job.workload = workload;
  job.held_bytes = source.held_bytes();  // Measuring may have read ahead.
  const bool is_on_tmpfs = (output_folder && is_in_memory(*output_folder)) ||
                           std::ranges::any_of(job.temp_dirs, is_in_memory);
  job.tmpfs_bytes = is_on_tmpfs ? file_bytes : 0;
}

void set_passing_workload(Job& job, Source& source, double effort) {
  const bool is_all_plain = source.inputs().are_all_files() && source.record_bytes();
  job.workload = is_all_plain ? source.measure() : source.describe({});
  job.workload.effort = effort;
  if (!is_all_plain && job.options.backend() == BackendChoice::kAuto)
    job.options.set_backend(BackendChoice::kCpu);
}

Budget working_budget(const Job& job) {
  Budget budget = job.budget;
  budget.lend(job.side_bytes);
  if (job.options.verify())
    budget.lend(verifier_host_bytes(budget, job.schema.format.longest_record()));
  if (job.tmpfs_bytes > 0 && !job.options.memory()) {
    budget.host_bytes = std::min(budget.host_bytes, budget.claim->host_bytes(job.tmpfs_bytes));
    budget.threads = usable_threads(budget.host_bytes, budget.threads);
  }
  budget.held_bytes = job.held_bytes;
  return budget;
}

bool wants_gpu(const Job& job) {
  const BackendChoice choice = job.options.backend();
  if (choice != BackendChoice::kAuto) return choice == BackendChoice::kGpu;
  Budget budget = working_budget(job);
  if (const std::optional<u64> cap = job.options.gpu_memory())
    budget.gpu_bytes = std::max(*cap / budget.workers_per_gpu(), kMinBudget);
  return gpu_pays_off(job.workload, budget);
}

Budget backend_budget(const Job& job, u64 read_ahead) {
  Budget budget = working_budget(job);
  // The CPU sorts in host memory while the read-ahead still holds its part. With a GPU, only runs
  // want that memory, and by then it is free.
  Budget on_cpu = budget;
  on_cpu.held_bytes += read_ahead;
  if (!wants_gpu(job)) return on_cpu;
  budget = with_gpus(job.options, budget, job.workload, read_ahead);
  // Other programs may have left little of the GPU's memory.
  if (job.options.backend() == BackendChoice::kAuto && !gpu_pays_off(job.workload, budget))
    return on_cpu;
  const u64 cap = budget.gpu_bytes.value_or(0);
  const u64 spare = cap / tuning::kGpuHelperShare;
  // A key-value record can only be found from the one before, which one GPU thread does slowly.
  if (job.options.verify() && !job.schema.format.states_size() && !job.workload.encodes_on_host) {
    const u64 bytes = plan_verifier(begin_plan(budget, job.workload), /*on_gpu=*/true).gpu_bytes();
    if (bytes <= spare) budget.verifier_gpu_bytes = bytes;
  }
  budget.encoder_gpu_bytes = encoder_gpu_bytes(job, budget.devices.front(), spare);
  budget.gpu_bytes = cap - budget.verifier_gpu_bytes - budget.encoder_gpu_bytes;
  return budget;
}

Plan prepare(const Job& job, u64 read_ahead) {
  return make_plan(backend_budget(job, read_ahead), job.workload);
}

}  // namespace gpusort
