#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <new>

#include "help.hpp"
#include "parser.hpp"
#include "progress_meter.hpp"
#include "reports.hpp"

namespace gpusort::cli {
namespace {

constexpr int kDisorder = 1;
constexpr int kFailure = 2;

void prepare_process() {
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit then gives an error, not a core dump.
  // A file that took the number of a closed standard stream would get what is meant for that.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0)
      ::open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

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
  if (command.inputs.size() > 1) refuse("-c checks one file at a time");
  if (command.output || command.stats_file || command.dry_run) {
    refuse("-c does not go with -o, --stats or --dry-run");
  }
  const std::string& input = command.inputs.front();
  const std::optional<Disorder> disorder = check_file(input, command.layout(), options);
  meter.clear();
  if (disorder && command.action == Command::Action::kCheck) tell(describe(input, *disorder));
  return disorder ? kDisorder : 0;
}

void sort(const Command& command, const Options& options) {
  const std::string output = command.output.value_or("-");
  if (command.dry_run) {
    return write_text("-",
                      describe(forecast_files(command.inputs, output, command.layout(), options)));
  }
  if (command.stats_file) check_stats_file(command, *command.stats_file);
  const Stats stats = sort_files(command.inputs, output, command.layout(), options);
  if (command.stats_file) write_text(*command.stats_file, to_json(stats));
}

int run(const Command& command) {
  ProgressMeter meter(command.progress == Command::ShowProgress::kAlways);
  Options options = command.options;
  if (shows_progress(command)) options.on_progress([&](const Progress& now) { meter.update(now); });
  options.on_note([&](const std::string& note) {
    meter.clear();
    if (command.action != Command::Action::kCheckQuietly) tell("note: " + note);
  });

  switch (command.action) {
    case Command::Action::kCheck:
    case Command::Action::kCheckQuietly: return check(command, options, meter);
    case Command::Action::kSort: sort(command, options); break;
    case Command::Action::kHelp: write_text("-", help_text()); break;
    case Command::Action::kVersion: write_text("-", "gpusort-ext " GPUSORT_VERSION "\n"); break;
  }
  return 0;
}

}  // namespace
}  // namespace gpusort::cli

int main(int argc, char** argv) {
  using namespace gpusort::cli;
  try {
    prepare_process();
    return run(parse_command(std::vector<std::string>(argv + 1, argv + argc)));
  } catch (const gpusort::Error& failure) {
    tell(failure.what());
  } catch (const std::bad_alloc&) {
    tell("out of memory; lower -S");
  } catch (const std::exception& failure) {
    tell(gpusort::printable(failure.what()));
  }
  return kFailure;
}
