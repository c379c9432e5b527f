#include "run.hpp"

#include <unistd.h>

#include "help.hpp"
#include "progress_meter.hpp"
#include "reports.hpp"

namespace gpusort::cli {
namespace {

constexpr int kDisorder = 1;

bool shows_progress(const Command& command) {
  if (command.progress != Command::ShowProgress::kOnTerminal) {
    return command.progress == Command::ShowProgress::kAlways;
  }
  // The result on the same terminal, or a pager's, would be torn by the bar.
  const bool result_elsewhere =
      command.output || command.checks() || ::lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0;
  return result_elsewhere && ::isatty(STDERR_FILENO) != 0;
}

int check(const Command& command, const Options& options, ProgressMeter& meter) {
  if (command.files.size() > 1) refuse("-c checks one file at a time");
  if (command.output || command.stats_file || command.dry_run || command.count ||
      options.resume_dir()) {
    refuse("-c does not go with -o, --count, --stats, --resume or --dry-run");
  }
  const std::string& input = command.files.front();
  const std::optional<Disorder> disorder = check_file(input, command.layout(), options);
  meter.clear();
  if (disorder && command.action == Command::Action::kCheck) tell(describe(input, *disorder));
  return disorder ? kDisorder : 0;
}

void sort(const Command& command, const Options& options) {
  const std::string output = command.output.value_or("-");
  if (command.dry_run) {
    const auto forecast = command.merge ? forecast_merge_files : forecast_files;
    return write_text("-", describe(forecast(command.files, output, command.layout(), options)));
  }
  if (command.stats_file) check_stats_file(command, *command.stats_file);
  const auto work = command.merge ? merge_files : sort_files;
  const Stats stats = work(command.files, output, command.layout(), options);
  try {
    if (command.stats_file) write_text(*command.stats_file, to_json(stats));
  } catch (const Error& failure) {
    options.note_callback()(failure.what());  // A failure would say that the output is unchanged.
  }
}

std::string generated(const std::string& kind) {
  return kind == "man" ? manual_page() : kind == "bash" ? bash_completion() : zsh_completion();
}

}  // namespace

int run(const Command& command) {
  ProgressMeter meter(command.progress == Command::ShowProgress::kAlways);
  Options options = command.options;
  for (const int device : command.devices) options.add_device(device);
  if (shows_progress(command)) options.on_progress([&](const Progress& now) { meter.update(now); });
  const auto note = [&](const std::string& line) {
    meter.clear();
    if (command.action != Command::Action::kCheckQuietly) tell("note: " + line);
  };
  options.on_note(note);
  if (::isatty(STDERR_FILENO) != 0) options.on_advice(note);

  switch (command.action) {
    case Command::Action::kCheck:
    case Command::Action::kCheckQuietly: return check(command, options, meter);
    case Command::Action::kSort: sort(command, options); break;
    case Command::Action::kHelp: write_text("-", help_text()); break;
    case Command::Action::kVersion: write_text("-", "gpusort-ext " GPUSORT_VERSION "\n"); break;
    case Command::Action::kGenerate:
      write_text(command.output.value_or("-"), generated(command.generated));
      break;
  }
  return 0;
}

}  // namespace gpusort::cli
