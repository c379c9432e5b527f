// The first step: a share of the inputs ─▶ runs in the work folder.
#include "base/machine.hpp"
#include "cluster/share.hpp"
#include "cluster/task.hpp"
#include "io/draft_file.hpp"
#include "io/folder.hpp"
#include "job/execution.hpp"
#include "job/head_start.hpp"
#include "job/space_check.hpp"

namespace gpusort {
namespace {

constexpr const char* kWorkRemedy = "free some space, or choose another folder for --work";

/// The files of one attempt.
struct DraftRuns final : RunFiles {
  explicit DraftRuns(const std::string& folder) : data(folder, 0600), index(folder, 0600) {}

  [[nodiscard]] File open_data() const override { return data.file().duplicate(); }
  [[nodiscard]] File open_index() const override { return index.file().duplicate(); }

  DraftFile data;
  DraftFile index;
};

/// Better now than after hours of work by all tasks.
void check_output(const Task& task) {
  if (const std::optional<PartFolder>& folder = task.part_folder()) return folder->prepare();
  const std::string& path = task.job().output;
  const OutputFile probe(path, temp_folders(task.job().options, std::nullopt).front());
}

/// For the first task. The runs, the slices and their join all exist at once in the last step.
void check_whole_space(const Task& task) {
  const FileJob& job = task.job();
  const Options quiet;
  Source source(job.inputs, job.output, job.layout, quiet, task_budget(job.options),
                Opening::kInShares);
  const u64 bytes = SpaceCheck::bytes_of(source, job.options);
  const Workload workload = source.measure();
  const SpaceCheck space(source, workload, job.output, job.options, bytes);

  const std::string& work = task.folder().root();
  create_folder(work);
  std::vector needs = {space.runs_in(work, kWorkRemedy)};
  if (task.part_folder()) {
    needs.push_back(space.result_in(job.output, kOutputRemedy));
  } else {
    needs.push_back(space.result_in(work, kWorkRemedy));
    std::ranges::copy(space.needs_of(OutputFile(job.output, work)), std::back_inserter(needs));
  }
  check_space(needs, job.options.note_callback());
}

class RunsStep {
 public:
  RunsStep(Task& task, ClusterSort::Part part)
      : task_(task),
        options_(task.job().options),
        part_(part),
        budget_(task_budget(options_)),
        source_(task.open_source(budget_, part.count, /*gives_notes=*/part.index == 0)),
        io_(options_.io(), budget_.threads, clock_) {}

  Stats run() {
    task_.require_count("runs", part_.count, task_.sort().parts);
    receipt_.share = share_of(part_, *source_, task_.job().inputs, task_.input_stamps());
    if (const auto note = note_on_uneven(receipt_.share, part_.count, task_.input_stamps()))
      options_.note_callback()(*note);
    source_->narrow(receipt_.share);
    if (receipt_.share.begin != receipt_.share.end) form_runs();
    source_->inputs().require_unchanged();
    if (task_.folder().publish(name(), receipt_).attempt != receipt_.attempt) {
      for (const char* suffix : {kDataSuffix, kIndexSuffix}) remove_file(path(suffix));
    }
    clock_.end_phase("output");
    clock_.report(receipt_.counts);
    return std::move(receipt_.counts);
  }

 private:
  [[nodiscard]] Named<PartReceipt> name() const { return part_receipt(part_.index); }
  [[nodiscard]] std::string path(const char* suffix) const {
    return task_.folder().path(name().file(receipt_.attempt, suffix));
  }

  void form_runs() {
    const InputMark begin = receipt_.share.begin;
    const u64 passed_over =
        begin.bytes > 0 ? source_->enter(begin.input).consumed() + begin.bytes : 0;
    Workload workload = source_->measure();
    workload.parts = part_.count;
    if (workload.input_bytes && !workload.size_is_certain) *workload.input_bytes /= part_.count;
    const Budget budget = budget_for_runs(budget_, *source_, options_);
    std::optional<Verifier> verifier;
    if (options_.verify()) verifier.emplace(source_->schema(), 0);
    const std::vector temp_dirs = {task_.folder().path()};
    const SpaceCheck space(*source_, workload, task_.job().output, options_,
                           source_->record_bytes().value_or(0));
    check_space(std::array{space.runs_in(task_.folder().path(), kStepRemedy)},
                options_.note_callback());
    const DraftRuns files(task_.folder().path());

    std::unique_ptr<Engine> engine;  // The reader may hold leases of its ring.
    HeadStart reader(*source_, io_, budget.run_size, host_memory_);
    reader.read_while_gpu_starts(options_, budget, workload);
    engine = start_engine({.schema = source_->schema(),
                           .options = options_,
                           .temp_dirs = temp_dirs,
                           .origins = reader.origins(),
                           .io = io_,
                           .host_memory = host_memory_,
                           .files = &files,
                           .staging = staging_for(*source_, options_)},
                          budget, workload, reader.held_bytes());
    clock_.end_phase("start");

    Progress progress{Progress::Phase::kReading, 0, source_->record_bytes()};
    reader.push_all(engine->pipeline, verifier ? &*verifier : nullptr, [&](u64 bytes) {
      progress.bytes += bytes;
      options_.progress_callback()(progress);
    });
    receipt_.runs = engine->pipeline.finish_as_runs();
    receipt_.input_hash = verifier ? verifier->input_hash() : 0;
    receipt_.dropped_hash = engine->session.dropped_hash;
    engine->report(receipt_.counts);
    receipt_.counts.bytes_in =
        source_->inputs().stored_consumed(begin.input, source_->end_input()) - passed_over;

    const auto busy = clock_.busy(Stage::kWrite);
    files.data.publish(path(kDataSuffix), options_.sync());
    files.index.publish(path(kIndexSuffix), options_.sync());
  }

  Task& task_;
  const Options& options_;
  const ClusterSort::Part part_;
  StageClock clock_;
  const Budget budget_;
  const std::unique_ptr<Source> source_;
  Io io_;
  MemoryMeter host_memory_;
  PartReceipt receipt_{.attempt = draw_token(), .counts = idle_stats()};
};

}  // namespace

Stats run_runs_step(Task& task, ClusterSort::Part part) {
  if (task.has_begun()) {
    task.require_count("runs", part.count, task.sort().parts);
    if (task.folder().find(part_receipt(part.index))) return idle_stats();
  }
  check_output(task);
  if (!task.has_begun()) check_whole_space(task);
  return RunsStep(task, part).run();
}

}  // namespace gpusort
