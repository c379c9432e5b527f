#include "flags.hpp"

#include <algorithm>

#include "values.hpp"

namespace gpusort::cli {
namespace {

using Action = Command::Action;
using Value = const std::string&;

void set_check(Command& command, Action action) {
  if (command.checks() && command.action != action) refuse("-c and -C do not go together");
  command.action = action;
}

constexpr Flag kOrder[] = {
    {"reverse", 'r', "", "Reverse the order of keys.", [](Command& c, Value) { c.reverse = true; }},
    {"unique", 'u', "", "Keep only the first record of each key. With -c, refuse equal keys.",
     [](Command& c, Value) { c.unique = true; }},
    {"stable", 's', "", "Keep records with equal keys in input order, as is the default.",
     [](Command&, Value) {}},
};

constexpr Flag kRecords[] = {
    {"format", 0, "auto|fixed|lines",
     "What the records are. By default the other flags or the first 64 KiB decide.",
     [](Command& c, Value v) {
       c.format = v == "fixed"   ? Command::Format::kFixed
                  : v == "lines" ? Command::Format::kLines
                                 : Command::Format::kAuto;
     }},
    {"record-size", 0, "N", "Bytes in a record, 1 to 16M. Without --by, all of it is the key.",
     [](Command& c, Value v) { c.record_size = parse_size(v); }},
    {"by", 0, "OFFSET:TYPE[:desc]",
     "A key. Repeat it for more. TYPE is u8, u16, u32, u64, i8, i16, i32, i64, f32 or f64, "
     "little-endian unless followed by 'be', or bytesN.",
     [](Command& c, Value v) { c.by.push_back(v); }},
    {"type", 0, "TYPE", "A plain array: one value is one record.",
     [](Command& c, Value v) { c.array_type = Key::parse_type(v); }},
    {"header-bytes", 0, "N",
     "Keep the first input's first N bytes on top, and skip them in others.",
     [](Command& c, Value v) { c.header_bytes = parse_size(v); }},
};

constexpr Flag kActions[] = {
    {"output", 'o', "FILE", "Write to FILE, which may be an input. It changes only on success.",
     [](Command& c, Value v) {
       if (c.output && c.output != v) refuse("there can be only one output");
       c.output = v;
     }},
    {"check", 'c', "[diagnose-first|quiet|silent]",
     "Do not sort; exit with 1 and name the first record that is out of order.",
     [](Command& c, Value v) {
       set_check(c, v == "quiet" || v == "silent" ? Action::kCheckQuietly : Action::kCheck);
     }},
    {"check-quietly", 'C', "", "As -c, but print nothing.",
     [](Command& c, Value) { set_check(c, Action::kCheckQuietly); }},
    {"verify", 0, "", "Also check the output's order, and that it holds the input's records.",
     [](Command& c, Value) { c.options.set_verify(true); }},
    {"no-sync", 0, "", "Do not wait for the disk before the output takes its name.",
     [](Command& c, Value) { c.options.set_sync(false); }},
};

constexpr Flag kResources[] = {
    {"buffer-size", 'S', "SIZE",
     "Cap host memory, at 16M or more. A bare number is KiB. Default: half of what is available.",
     [](Command& c, Value v) { c.options.set_memory(parse_memory(v)); }},
    {"gpu-memory", 0, "SIZE", "Cap GPU memory, at 16M or more. Default: 90% of what is free.",
     [](Command& c, Value v) { c.options.set_gpu_memory(parse_size(v, 1024)); }},
    {"temporary-directory", 'T', "DIR",
     "Spill here. Repeat it to stripe over disks. Default: TMPDIR, else the output's folder if it "
     "is on a disk, else /var/tmp.",
     [](Command& c, Value v) { c.options.add_temp_dir(v); }},
    {"parallel", 0, "N", "Host threads. Default: all that are allowed.",
     [](Command& c, Value v) {
       c.options.set_threads(
           static_cast<unsigned>(std::min<std::uint64_t>(parse_count(v, 1), 1024)));
     }},
    {"backend", 0, "auto|gpu|cpu", "By default a GPU sorts where one works and the input is large.",
     [](Command& c, Value v) {
       c.options.set_backend(v == "gpu"   ? BackendChoice::kGpu
                             : v == "cpu" ? BackendChoice::kCpu
                                          : BackendChoice::kAuto);
     }},
    {"io", 0, "auto|uring|threads", "By default io_uring serves disks, and threads the rest.",
     [](Command& c, Value v) {
       c.options.set_io(v == "uring"     ? IoChoice::kUring
                        : v == "threads" ? IoChoice::kThreads
                                         : IoChoice::kAuto);
     }},
    {"run-size", 0, "SIZE", "Cap batches and windows, down to one record (1b), for tests.",
     [](Command& c, Value v) { c.options.set_run_size(parse_size(v, 1024)); }},
    {"input-size", 0, "SIZE", "The size of a pipe or, with --dry-run, of an input to plan for.",
     [](Command& c, Value v) { c.options.set_input_size(parse_size(v)); }},
};

constexpr Flag kReports[] = {
    {"progress", 0, "[auto|always|never]",
     "Show the phase, bytes, rate and time left. Default: on a terminal.",
     [](Command& c, Value v) {
       c.progress = v == "auto"    ? Command::ShowProgress::kOnTerminal
                    : v == "never" ? Command::ShowProgress::kNever
                                   : Command::ShowProgress::kAlways;
     }},
    {"stats", 0, "FILE", "Write counts, and each stage's busy and waiting time, as JSON.",
     [](Command& c, Value v) { c.stats_file = v; }},
    {"dry-run", 0, "", "Print the plan, and sort nothing.",
     [](Command& c, Value) { c.dry_run = true; }},
    {"help", 0, "", "Print this help.", [](Command& c, Value) { c.action = Action::kHelp; }},
    {"version", 0, "", "Print the version.",
     [](Command& c, Value) { c.action = Action::kVersion; }},
};

constexpr FlagGroup kGroups[] = {
    {"Order", kOrder},     {"Fixed-size records", kRecords},
    {"Output", kActions},  {"Resources", kResources},
    {"Reports", kReports},
};

}  // namespace

std::vector<std::string_view> Flag::choices() const {
  std::vector<std::string_view> words;
  if (value.find('|') == std::string_view::npos) return words;
  std::string_view rest = needs_value() ? value : value.substr(1, value.size() - 2);
  while (!rest.empty()) {
    words.push_back(rest.substr(0, rest.find('|')));
    rest.remove_prefix(std::min(rest.size(), words.back().size() + 1));
  }
  return words;
}

std::span<const FlagGroup> flag_groups() { return kGroups; }

}  // namespace gpusort::cli
