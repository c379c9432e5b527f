// The first step: a share of the inputs ─▶ runs in the work folder.
#include "base/machine.hpp"
#include "base/notes.hpp"
#include "cluster/share.hpp"
#include "cluster/step_jobs.hpp"
#include "cluster/task.hpp"
#include "io/draft_file.hpp"
#include "io/folder.hpp"
#include "job/budget.hpp"
#include "job/execution.hpp"
#include "job/space_check.hpp"

namespace gpusort {
namespace {

std::string work_remedy() {
  return "free some space, or choose another folder for " + mention(Setting::kWorkDir);
}

/// Keeps the runs of one attempt in two files, which get their names once they are whole.
struct DraftRuns final : Journal {
  explicit DraftRuns(const std::string& folder) : data(folder, 0600), index(folder, 0600) {}

  [[nodiscard]] std::optional<RunFiles> open_run_files() override {
    return RunFiles{data.file().duplicate(), index.file().duplicate()};
  }

  DraftFile data;
  DraftFile index;
};

/// Throws if the output cannot be written, before the tasks spend hours on the sort.
void check_output(const Task& task) {
  if (const std::optional<PartFolder>& folder = task.part_folder()) return folder->create();
  if (const std::optional<NamePattern>& names = task.split_names())
    return PartFolder(names->folder() + '/').create();
  const std::string& path = task.request().output;
  const OutputFile probe(path, temp_folders(task.request().options, std::nullopt).front());
}

/// The first task checks the space for the whole sort. The runs, the slices and their join all
/// exist at once in the last step.
void check_whole_space(const Task& task) {
  const FileRequest& request = task.request();
  const Options quiet;
  Source source(request.inputs, request.output, request.layout, quiet, task_budget(request.options),
                Opening::kInShares);
  const u64 bytes = source.expected_bytes();
  const Workload workload = source.measure();
  const SpaceCheck space(source, workload, request.output, request.options, bytes);

  const std::string& work = task.folder().root();
  create_folder(work);
  std::vector needs = {space.runs_in(work, work_remedy())};
  if (const std::optional<NamePattern>& names = task.split_names()) {
    needs.push_back(space.result_in(names->existing_folder(), output_remedy()));
  } else if (task.part_folder()) {
    needs.push_back(space.result_in(request.output, output_remedy()));
  } else {
    needs.push_back(space.result_in(work, work_remedy()));
    std::ranges::copy(space.needs_of(OutputFile(request.output, work)), std::back_inserter(needs));
  }
  check_space(needs, notes_to(request.options));
}

class RunsStep {
 public:
  RunsStep(Task& task, ClusterSort::Part part)
      : task_(task),
        options_(task.request().options),
        part_(part),
        budget_(task_budget(options_)),
        source_(task.open_source(budget_, part.count, /*gives_notes=*/part.index == 0)),
        io_(options_.io(), budget_.threads, clock_) {}

  Stats run() {
    task_.require_count("runs", part_.count, task_.sort().parts);
    receipt_.share = share_of(part_, *source_, task_.request().inputs, task_.input_stamps());
    source_->narrow(receipt_.share);
    if (const auto note = note_on_uneven(*source_, part_.count)) give_note(options_, *note);
    if (receipt_.share.begin != receipt_.share.end) form_runs();
    source_->inputs().require_unchanged();
    if (task_.folder().propose(name(), receipt_).attempt != receipt_.attempt) {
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
    const bool has_tables = source_->tables() != nullptr;
    const u64 passed_over =
        begin.bytes > 0 && !has_tables ? source_->enter(begin.input).consumed() + begin.bytes : 0;
    Workload workload = source_->measure();
    // An estimated size covers all inputs, while a certain size covers only this share.
    if (workload.input_bytes && !workload.size_is_certain) *workload.input_bytes /= part_.count;
    const std::string& folder = task_.folder().path();
    Job job = runs_job(task_.request(), *source_, budget_, folder, workload, part_.count);
    const SpaceCheck space(*source_, workload, task_.request().output, options_,
                           source_->record_bytes().value_or(0));
    check_space(std::array{space.runs_in(folder, kStepRemedy)}, notes_to(options_));

    const std::optional<u64> total_bytes = source_->progress_total();

    DraftRuns files(folder);
    // Declared before the reader, which may hold leases of its ring.
    std::unique_ptr<Execution> execution;
    HeadStart reader(*source_, io_, budget_.run_size, host_memory_);
    execution = Execution::start(job, {io_, host_memory_, files, reader.origins(), &reader});
    std::optional<Verifier> verifier;
    if (options_.verify()) verifier.emplace(source_->schema(), 0).start(execution->plan(), clock_);
    execution->push_all({Progress::Phase::kReading, 0, total_bytes},
                        verifier ? &*verifier : nullptr);
    receipt_.runs = execution->pipeline().finish_as_runs();
    receipt_.input_hash = verifier ? verifier->input_hash() : 0;
    receipt_.dropped_hash = execution->session().dropped_hash;
    execution->report(receipt_.counts);
    receipt_.counts.bytes_in =
        has_tables
            ? source_->stored_consumed()
            : source_->inputs().stored_consumed(begin.input, source_->end_input()) - passed_over;

    const auto busy = clock_.busy(Stage::kWrite);
    files.data.link_as(path(kDataSuffix), options_.sync());
    files.index.link_as(path(kIndexSuffix), options_.sync());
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
