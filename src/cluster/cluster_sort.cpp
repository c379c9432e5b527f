#include "cluster/step_jobs.hpp"
#include "cluster/task.hpp"
#include "gpusort/cluster.hpp"
#include "job/cpu_retry.hpp"
#include "job/forecast.hpp"
#include "output/result_sink.hpp"

namespace gpusort {
namespace {

void check_part(ClusterSort::Part part) {
  if (part.index < part.count && part.count <= ClusterSort::Part::kMaxCount) return;
  throw Error(ErrorCode::kInvalidArgument, "there is no part " + std::to_string(part.index) + '/' +
                                               std::to_string(part.count) +
                                               "; they count from 0, and a step has from 1 to " +
                                               std::to_string(ClusterSort::Part::kMaxCount));
}

/// Runs `step` once. Another task may finish the sort at any moment, and take away the files that
/// this one uses.
Stats attempt(const FileRequest& request, const std::string& work_dir, const Task::Counts& counts,
              const std::function<Stats(Task&)>& step) {
  Task task(request, work_dir, counts);
  Stats stats = idle_stats();
  try {
    if (task.is_unconcluded()) task.conclude();
    if (!task.has_finished()) {
      task.replace_if_outdated();
      stats = step(task);
    }
  } catch (const Error&) {
    task.require_folder();
    if (!task.has_finished()) throw;
  }
  try {
    if (task.has_finished()) task.clear();
  } catch (const std::exception&) {
    return stats;  // The step has done its work, and the next call will clear up.
  }
  return stats;
}

Stats run_step(const FileRequest& given, const std::string& work_dir, const Task::Counts& counts,
               const std::function<Stats(Task&)>& step) {
  ListedRequest listed(given, Use::kSteps, work_dir);
  FileRequest& request = listed.get();
  return retry_on_cpu(request.options, [&] { return attempt(request, work_dir, counts, step); });
}

ClusterSort::StepStatus status_of_step(u64 count, const std::function<bool(u64)>& is_done) {
  ClusterSort::StepStatus status{count};
  for (u64 i = 0; i < count; ++i) {
    if (!is_done(i)) status.missing.push_back(i);
  }
  return status;
}

}  // namespace

Stats ClusterSort::form_runs(Part part, const Options& options) const {
  check_part(part);
  return run_step({inputs_, output_, layout_, options}, work_dir_, {.parts = part.count},
                  [&](Task& task) { return run_runs_step(task, part); });
}

Stats ClusterSort::merge_slice(Part part, const Options& options) const {
  check_part(part);
  return run_step({inputs_, output_, layout_, options}, work_dir_, {.slices = part.count},
                  [&](Task& task) {
                    catch_up_on_runs(task, part.index);
                    return run_merge_step(task, part);
                  });
}

Stats ClusterSort::finish(const Options& options) const {
  return run_step({inputs_, output_, layout_, options}, work_dir_, {}, [](Task& task) {
    catch_up_on_slices(task);
    return run_finish_step(task);
  });
}

ClusterSort::Status ClusterSort::status(const Options& options) const {
  ListedRequest listed({inputs_, output_, layout_, options}, Use::kSteps, work_dir_);
  const FileRequest& request = listed.get();
  const Task task(request, work_dir_, {});
  Status status{.is_finished = task.has_finished()};
  for (const FileStamp& input : task.input_stamps()) status.input_bytes += input.size;
  if (status.is_finished && task.part_folder()) status.merge.count = task.output_stamps().size();
  if (!task.has_begun() || status.is_finished) return status;

  const WorkFolder& folder = task.folder();
  status.runs = status_of_step(task.sort().parts,
                               [&](u64 i) { return folder.find(part_receipt(i)).has_value(); });
  const bool has_all_runs = status.runs.missing.empty();
  const u64 runs_hash = has_all_runs ? hash_of_runs(task.parts()) : 0;
  status.merge =
      status_of_step(folder.find(slicing_receipt()).value_or(SlicingReceipt{}).slices,
                     [&](u64 i) { return has_all_runs && !task.needs_slice(i, runs_hash); });
  return status;
}

Forecast ClusterSort::forecast(std::uint64_t parts, const Options& options) const {
  check_part({0, parts});
  ListedRequest listed({inputs_, output_, layout_, options}, Use::kSteps, work_dir_);
  const FileRequest& request = listed.get();
  check_shareable(request);
  const Budget budget = task_budget(options);
  Source source(request.inputs, output_, layout_, options, budget, Opening::kInShares);
  const Workload whole = workload_to_forecast(source, options);
  const u64 share_bytes = ceil_div(whole.input_bytes.value_or(0), parts);
  Workload share = whole;
  if (share.input_bytes) share.input_bytes = share_bytes;
  Job forming = runs_job(request, source, budget, work_dir_, share, parts);
  const Plan plan = plan_to_forecast(forming);
  Forecast forecast = forecast_of(source, forming, plan);
  forecast.input_bytes = whole.input_bytes;
  if (share_bytes == 0) return forecast;

  // The forecast assumes as many slices as tasks that form runs. A split output is one slice.
  const bool is_split = split_names_of(request).has_value();
  const u64 slice_bytes = is_split ? parts * share_bytes : share_bytes;
  Job merging = slice_job(request, source, budget, work_dir_, whole, slice_bytes);
  Plan merge_plan = plan_to_forecast(merging);
  forecast.output_compressor = output_compressor(source, output_, merge_plan);
  merge_plan.block_bytes = plan.block_bytes;
  const u64 runs = parts * ceil_div(share_bytes, plan.batch_bytes);
  add_merge(forecast, forecast_merge(merge_plan, whole.sample, slice_bytes, runs));
  // If the output is one file, the work folder holds the slices as well as the runs.
  forecast.temp_bytes =
      whole.input_bytes.value_or(0) * (is_split || output_.ends_with('/') ? 1 : 2);
  return forecast;
}

}  // namespace gpusort
