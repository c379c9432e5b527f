#include "run.hpp"

#include <unistd.h>

#include <utility>

#include "help.hpp"
#include "progress_meter.hpp"
#include "reports.hpp"
#include "setting_names.hpp"

namespace gpusort::cli {
namespace {

constexpr int kDisorder = 1;

bool shows_progress(const Command& command) {
  if (command.progress != Command::ShowProgress::kOnTerminal) {
    return command.progress == Command::ShowProgress::kAlways;
  }
  // The bar would garble a result that goes to the same terminal, directly or through a pager.
  const bool result_elsewhere =
      command.output || command.checks() || ::lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0;
  return result_elsewhere && ::isatty(STDERR_FILENO) != 0;
}

int check(const Command& command, const Options& options, ProgressMeter& meter) {
  if (command.files.size() > 1) refuse("-c checks one file at a time");
  if (command.output || command.stats_file || command.dry_run || command.count ||
      options.resume_dir() || command.is_step()) {
    refuse("-c does not go with -o, --count, --stats, --resume, --dry-run or steps");
  }
  const std::string& input = command.files.front();
  const std::optional<Disorder> disorder = check_file(input, command.layout(), options);
  meter.clear();
  if (disorder && command.action == Command::Action::kCheck) tell(describe(input, *disorder));
  return disorder ? kDisorder : 0;
}

/// Does `work`, and writes the statistics that it returns if they are asked for.
void with_stats(const Command& command, const Options& options,
                const std::function<Stats()>& work) {
  const Stats stats = work();
  try {
    if (command.stats_file) write_text(*command.stats_file, to_json(stats));
  } catch (const Error& failure) {
    // Only a note, since a failing exit status would imply that the output is unchanged.
    options.note_callback()(failure.what());
  }
}

void sort(const Command& command, const Options& options) {
  const std::string output = command.output.value_or("-");
  if (command.dry_run) {
    const auto forecast = command.merge ? forecast_merge_files : forecast_files;
    return write_text("-", describe(forecast(command.files, output, command.layout(), options)));
  }
  const auto work = command.merge ? merge_files : sort_files;
  with_stats(command, options,
             [&] { return work(command.files, output, command.layout(), options); });
}

/// Takes the files out of `command`, since a copy of many names would count against the budget.
void run_step(Command& command, const Options& options) {
  using Step = Command::Step;
  if (!command.work_dir) refuse("--step and --part need --work, the folder that all tasks share");
  if (command.merge) refuse("-m does not go with steps; leave it out to sort the inputs");
  const ClusterSort sort(std::move(command.files), command.output.value_or("-"), command.layout(),
                         *command.work_dir);
  const ClusterSort::Part part = command.part.value_or(ClusterSort::Part{});
  if (command.dry_run) return write_text("-", describe(sort.forecast(part.count, options)));

  if (!command.step) refuse("--work needs --step runs, merge or finish");
  const Step step = *command.step;
  const bool has_parts = step == Step::kRuns || step == Step::kMerge;
  if (has_parts != command.part.has_value())
    refuse(has_parts ? "this step needs --part, such as 0/8"
                     : "this step is one task, and takes no --part");
  if (step == Step::kStatus) return write_text("-", to_json(sort.status(options)));
  with_stats(command, options, [&] {
    return step == Step::kRuns    ? sort.form_runs(part, options)
           : step == Step::kMerge ? sort.merge_slice(part, options)
                                  : sort.finish(options);
  });
}

std::string generated(const std::string& kind) {
  return kind == "man" ? manual_page() : kind == "bash" ? bash_completion() : zsh_completion();
}

}  // namespace

int run(Command command) {
  ProgressMeter meter(command.progress == Command::ShowProgress::kAlways);
  Options options = command.options;
  for (const int device : command.devices) options.add_device(device);
  if (shows_progress(command)) options.on_progress([&](const Progress& now) { meter.update(now); });
  const auto note = [&](const std::string& line) {
    meter.clear();
    if (command.action != Command::Action::kCheckQuietly) tell("note: " + line);
  };
  options.on_note(note).set_speller(spell_as_flag);
  if (::isatty(STDERR_FILENO) != 0) options.on_advice(note);

  switch (command.action) {
    case Command::Action::kCheck:
    case Command::Action::kCheckQuietly: return check(command, options, meter);
    case Command::Action::kSort:
      if (command.stats_file && !command.dry_run) check_stats_file(command, *command.stats_file);
      command.is_step() ? run_step(command, options) : sort(command, options);
      break;
    case Command::Action::kHelp: write_text("-", short_help_text()); break;
    case Command::Action::kAllHelp: write_text("-", help_text()); break;
    case Command::Action::kVersion: write_text("-", "gpusort-ext " GPUSORT_VERSION "\n"); break;
    case Command::Action::kGenerate:
      write_text(command.output.value_or("-"), generated(command.generated));
      break;
  }
  return 0;
}

}  // namespace gpusort::cli
