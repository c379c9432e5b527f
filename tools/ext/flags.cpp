#include "flags.hpp"

#include <algorithm>
#include <tuple>

#include "values.hpp"

namespace gpusort::cli {
namespace {

using Action = Command::Action;
using Value = const std::string&;

void set_check(Command& command, Action action) {
  if (command.checks() && command.action != action) refuse("-c and -C do not go together");
  command.action = action;
}

constexpr bool kGnu = true;

/// For a flag that may be repeated, but only with the same value.
template <class T>
void set_once(std::optional<T>& setting, const T& value, const char* what) {
  if (setting && setting != value) refuse(std::string("there can be only one ") + what);
  setting = value;
}

/// For a flag that keys inherit.
template <char kLetter>
void add_key_letter(Command& command, Value /*none*/) {
  command.key_letters += kLetter;
}

/// In the order of the enumerators of Compression.
constexpr std::string_view kCompressions = "auto|none|zstd|gzip|xz|bzip2|lz4";
/// Likewise of Layout::Preset.
constexpr std::string_view kPresets = "bed|vcf|gff|sam|pairs";

template <class Choice>
Choice choice_of(std::string_view choices, Value name) {
  const std::vector<std::string_view> names = Flag{.value = choices}.choices();
  return static_cast<Choice>(std::ranges::find(names, name) - names.begin());
}

void set_list(Command& command, Value path) { set_once(command.list_file, path, "list"); }

constexpr Flag kOrder[] = {
    {"by", 0, "KEY",
     "A key of CSV or NumPy, as COLUMN[:TYPE][:asc|:desc][:nulls-first], of JSON Lines, with a "
     "path such as user.tags[0] for COLUMN, or of fixed-size records, as OFFSET:TYPE[:desc]. "
     "Repeat it for more.",
     [](Command& c, Value v) { c.by.push_back(v); }},
    {"reverse", 'r', "", "Reverse the order of keys.", [](Command& c, Value) { c.reverse = true; },
     kGnu},
    {"unique", 'u', "",
     "Keep only the first record of each group of equal keys. With -c, refuse a second.",
     [](Command& c, Value) { c.unique = true; }, kGnu},
    {"stable", 's', "",
     "Keep lines whose keys tie in input order, not in the order of their bytes. Other records "
     "always keep it.",
     [](Command& c, Value) { c.stable = true; }, kGnu},
    {"limit", 0, "N", "Write only the first N records of the result.",
     [](Command& c, Value v) { c.limit = parse_count(v); }},
};

constexpr Flag kGroupFlags[] = {
    {"group-keys", 0, "N",
     "The first N keys form a group, and later keys order the records within it. Default: all.",
     [](Command& c, Value v) { c.group_keys = parse_count(v, 1); }},
    {"count", 0, "",
     "As -u, with each group's size in front: as uniq -c prints it, or as a column of CSV.",
     [](Command& c, Value) { c.count = true; }},
    {"per-group", 0, "N", "Keep only the first N records of each group.",
     [](Command& c, Value v) { c.per_group = parse_count(v, 1); }},
    {"keep", 0, "first|last", "Which end of each group -u, --count and --per-group keep.",
     [](Command& c, Value v) { c.keeps_last = v == "last"; }},
};

constexpr Flag kPositions[] = {
    {"shuffle", 0, "", "Put the records in a uniformly random order. With --limit, draw a sample.",
     [](Command& c, Value) { c.shuffle = true; }},
    {"seed", 0, "N", "Make --shuffle or -R repeatable, on any machine.",
     [](Command& c, Value v) { c.seed = parse_count(v); }},
    {"argsort", 0, "",
     "Write each record's number in the input, from 0, in its place: as int64 if -o ends in .npy, "
     "else as lines.",
     [](Command& c, Value) { c.argsort = true; }},
};

constexpr Flag kSplits[] = {
    {"split-rows", 0, "N",
     "Write files of at most N records. {} in -o becomes 00000 and so on. With --group-keys, a "
     "file ends only with a group.",
     [](Command& c, Value v) { c.split_rows = parse_count(v, 1); }},
    {"split-size", 0, "SIZE", "The same for files of at most SIZE bytes before compression.",
     [](Command& c, Value v) { c.split_size = parse_size(v); }},
    {"split-groups", 0, "", "Write a file for each group. {} in -o becomes the group's values.",
     [](Command& c, Value) { c.split_groups = true; }},
};

constexpr Flag kLines[] = {
    {"key", 'k', "KEYDEF", "A key, such as 2,2n. Repeat it for more.",
     [](Command& c, Value v) {
       std::ignore = LineKey::parse(v);
       c.keys.push_back(v);
     },
     kGnu},
    {"field-separator", 't', "SEP",
     "End fields at the byte SEP, not where blanks begin. In CSV, the delimiter.",
     [](Command& c, Value v) { set_once(c.separator, v, "separator"); }, kGnu},
    {"zero-terminated", 'z', "", "Lines end in NUL, not in a newline.",
     [](Command& c, Value) { c.zero_terminated = true; }, kGnu},
    {"header", 0, "N", "Keep the first input's first N lines on top, and skip them in others.",
     [](Command& c, Value v) { c.header_lines = parse_count(v); }},
    {"header-prefix", 0, "TEXT",
     "The same for leading lines that start with TEXT. Repeat it for more.",
     [](Command& c, Value v) { c.header_prefixes.push_back(v); }},
};

constexpr Flag kLineOrders[] = {
    {"numeric-sort", 'n', "", "By decimal numbers of any length, without exponents.",
     add_key_letter<'n'>, kGnu},
    {"general-numeric-sort", 'g', "", "By floating-point numbers, with exponents. Slower than -n.",
     add_key_letter<'g'>, kGnu},
    {"human-numeric-sort", 'h', "", "By sizes such as 2K and 1G.", add_key_letter<'h'>, kGnu},
    {"month-sort", 'M', "", "By month: unknown, then JAN to DEC.", add_key_letter<'M'>, kGnu},
    {"version-sort", 'V', "", "By numbers within text, so that v9 comes before v10.",
     add_key_letter<'V'>, kGnu},
    {"random-sort", 'R', "", "Shuffle, with equal keys together.", add_key_letter<'R'>, kGnu},
    {"sort", 0, "general-numeric|human-numeric|month|numeric|random|version",
     "The same as -g, -h, -M, -n, -R or -V.",
     [](Command& c, Value v) { c.key_letters += flag_named(v + "-sort").letter; }, kGnu},
    {"random-source", 0, "FILE", "Make the shuffle repeatable, from the first 16 bytes of FILE.",
     [](Command& c, Value v) { set_once(c.random_source, v, "random source"); }, kGnu},
    {"ignore-leading-blanks", 'b', "", "Skip blanks at the start of fields.", add_key_letter<'b'>,
     kGnu},
    {"ignore-case", 'f', "", "Fold ASCII letters to upper case.", add_key_letter<'f'>, kGnu},
    {"dictionary-order", 'd', "", "Consider only blanks, ASCII letters and digits.",
     add_key_letter<'d'>, kGnu},
    {"ignore-nonprinting", 'i', "", "Consider only printable ASCII.", add_key_letter<'i'>, kGnu},
};

constexpr Flag kCsv[] = {
    {"csv", 0, "", "Sort rows of CSV or TSV. Without --by, all columns are the key.",
     [](Command& c, Value) { c.format = Command::Format::kCsv; }},
    {"no-header", 0, "", "The first row is data. To say that it is row N, give --header N.",
     [](Command& c, Value) { c.header_lines = 0; }},
    {"decimal", 0, "point|comma|.|,", "The decimal mark. By default the first 1 MiB decides.",
     [](Command& c, Value v) { c.decimal_mark = v == "comma" || v == "," ? ',' : '.'; }},
    {"quote", 0, "CHAR", "What quotes a cell, or none. By default the first 1 MiB decides.",
     [](Command& c, Value v) { c.quote = parse_byte_or_none(v); }},
    {"escape", 0, "CHAR", "What makes the next byte data, such as a backslash, or none.",
     [](Command& c, Value v) { c.escape = parse_byte_or_none(v); }},
    {"null", 0, "TEXT", "Take TEXT as a missing value. Repeat it for more.",
     [](Command& c, Value v) { c.nulls.push_back(v); }},
    {"date-format", 0, "FORMAT", "Another spelling of dates, in the letters of strptime.",
     [](Command& c, Value v) { set_once(c.date_format, v, "date format"); }},
    {"list", 0, "FILE", "The order of the type listed: that of the first column of FILE.",
     set_list},
};

constexpr Flag kGenomes[] = {
    {"preset", 0, kPresets,
     "Sort such a file by sequence and position, as the indexers of genome files need it.",
     [](Command& c, Value v) { c.preset = choice_of<Layout::Preset>(kPresets, v); }},
    {"genome", 0, "FILE",
     "The order of sequences: a .fai or sizes file. Default: the header's, else byte order.",
     set_list},
};

constexpr Flag kFormats[] = {
    {"format", 0, "auto|fixed|lines|csv|jsonl|npy|parquet|arrow",
     "What the records are. By default the other flags or the first 64 KiB decide.",
     [](Command& c, Value v) {
       c.format = v == "fixed"                     ? Command::Format::kFixed
                  : v == "lines"                   ? Command::Format::kLines
                  : v == "csv"                     ? Command::Format::kCsv
                  : v == "jsonl"                   ? Command::Format::kJsonLines
                  : v == "parquet" || v == "arrow" ? Command::Format::kArrow
                  : v == "npy"                     ? Command::Format::kNpy
                                                   : Command::Format::kAuto;
     }},
    {"input-compression", 0, kCompressions, "By default each input's content tells.",
     [](Command& c, Value v) { c.input_compression = choice_of<Compression>(kCompressions, v); }},
    {"output-compression", 0, kCompressions,
     "By default a name that ends in .zst, .gz, .bgz, .xz, .bz2 or .lz4 tells. gzip is written as "
     "BGZF. In Parquet and Arrow, it is that of the pages.",
     [](Command& c, Value v) { c.output_compression = choice_of<Compression>(kCompressions, v); }},
    {"row-group-size", 0, "N", "The rows of each row group of a Parquet output.",
     [](Command& c, Value v) { c.row_group_size = parse_count(v, 1); }},
    {"compression-level", 0, "N",
     "Of the output: 1 to 19 for zstd (default 3), to 12 for gzip (6) and lz4 (1), or to 9 for xz "
     "(6) and bzip2 (9).",
     [](Command& c, Value v) {
       c.compression_level = static_cast<int>(std::min<std::uint64_t>(parse_count(v, 1), 100));
     }},
    {"verbatim", 0, "", "Guess no format, compression or UTF-16, as under the name sort.",
     [](Command& c, Value) { c.verbatim = true; }},
};

constexpr Flag kRecords[] = {
    {"record-size", 0, "N", "Bytes in a record, 1 to 16M. Without --by, all of it is the key.",
     [](Command& c, Value v) { c.record_size = parse_size(v); }},
    {"type", 0, "TYPE", "A plain array: one value is one record.",
     [](Command& c, Value v) { c.array_type = Key::parse_type(v); }},
    {"header-bytes", 0, "N",
     "Keep the first input's first N bytes on top, and skip them in others.",
     [](Command& c, Value v) { c.header_bytes = parse_size(v); }},
};

constexpr Flag kActions[] = {
    {"output", 'o', "FILE", "Write to FILE, which may be an input. It changes only on success.",
     [](Command& c, Value v) { set_once(c.output, v, "output"); }, kGnu},
    {"files0-from", 0, "FILE", "Read the inputs' names from FILE, each ending in NUL.",
     [](Command& c, Value v) { c.file_list = v; }, kGnu},
    {"merge", 'm', "", "Merge inputs that are in order already.",
     [](Command& c, Value) { c.merge = true; }, kGnu},
    {"check", 'c', "[diagnose-first|quiet|silent]",
     "Do not sort; exit with 1 and name the first record that is out of order.",
     [](Command& c, Value v) {
       set_check(c, v == "quiet" || v == "silent" ? Action::kCheckQuietly : Action::kCheck);
     },
     kGnu},
    {"check-quietly", 'C', "", "As -c, but print nothing.",
     [](Command& c, Value) { set_check(c, Action::kCheckQuietly); }},
    {"verify", 0, "", "Also check the output's order, and that it holds the input's records.",
     [](Command& c, Value) { c.options.set_verify(true); }},
    {"resume", 0, "DIR",
     "Keep runs and checkpoints in DIR. The same command continues where it stopped.",
     [](Command& c, Value v) { c.options.set_resume_dir(v); }},
    {"no-sync", 0, "", "Do not wait for the disk before the output takes its name.",
     [](Command& c, Value) { c.options.set_sync(false); }},
};

constexpr Flag kSteps[] = {
    {"work", 0, "DIR",
     "The folder that the tasks of one sort share. All get the same files, -o and order.",
     [](Command& c, Value v) { set_once(c.work_dir, v, "work folder"); }},
    {"step", 0, "runs|merge|finish|status",
     "Sort a share of the input into runs; write a slice of the result; publish the output, which "
     "is part-00000 and so on with -o FOLDER/; or print what is still to do, as JSON.",
     [](Command& c, Value v) {
       set_once(c.step,
                v == "runs"     ? Command::Step::kRuns
                : v == "merge"  ? Command::Step::kMerge
                : v == "finish" ? Command::Step::kFinish
                                : Command::Step::kStatus,
                "step");
     }},
    {"part", 0, "I/N", "Which of a step's N tasks this is, from 0.",
     [](Command& c, Value v) { c.part = parse_part(v); }},
};

constexpr Flag kResources[] = {
    {"buffer-size", 'S', "SIZE",
     "Cap host memory, at 16M or more. A bare number is KiB. Default: half of what is available, "
     "and less beside other sorts.",
     [](Command& c, Value v) { c.options.set_memory(parse_memory(v)); }, kGnu},
    {"gpu-memory", 0, "SIZE",
     "Cap each GPU's memory, at 16M or more. Default: 90% of what is free, and less "
     "beside other sorts.",
     [](Command& c, Value v) { c.options.set_gpu_memory(parse_size(v, 1024)); }},
    {"temporary-directory", 'T', "DIR",
     "Spill here. Repeat it to stripe over disks. Default: TMPDIR, else the output's folder if it "
     "is on a disk, else /var/tmp.",
     [](Command& c, Value v) { c.options.add_temp_dir(v); }, kGnu},
    {"parallel", 0, "N", "Host threads. Default: all that are allowed.",
     [](Command& c, Value v) {
       c.options.set_threads(
           static_cast<unsigned>(std::min<std::uint64_t>(parse_count(v, 1), 1024)));
     },
     kGnu},
    {"backend", 0, "auto|gpu|cpu", "By default a GPU sorts where one works and the input is large.",
     [](Command& c, Value v) {
       c.options.set_backend(v == "gpu"   ? BackendChoice::kGpu
                             : v == "cpu" ? BackendChoice::kCpu
                                          : BackendChoice::kAuto);
     }},
    {"devices", 0, "LIST", "The GPUs to share the work among, such as 0,1. Default: 0.",
     [](Command& c, Value v) { c.devices = parse_devices(v); }},
    {"io", 0, "auto|uring|threads", "By default io_uring serves disks, and threads the rest.",
     [](Command& c, Value v) {
       c.options.set_io(v == "uring"     ? IoChoice::kUring
                        : v == "threads" ? IoChoice::kThreads
                                         : IoChoice::kAuto);
     }},
    {"spill-compression", 0, "auto|zstd|none",
     "By default runs are compressed while that is faster.",
     [](Command& c, Value v) {
       c.options.set_spill_compression(v == "zstd"   ? SpillCompression::kZstd
                                       : v == "none" ? SpillCompression::kNone
                                                     : SpillCompression::kAuto);
     }},
    {"run-memory", 0, "SIZE", "Cap the memory that holds runs. With 0, all go to disk.",
     [](Command& c, Value v) { c.options.set_run_memory(parse_size(v, 1024)); }},
    {"staging", 0, "auto|write-combined|plain",
     "The pinned memory that input goes through to a GPU.",
     [](Command& c, Value v) {
       c.options.set_staging(v == "plain"  ? StagingChoice::kPlain
                             : v == "auto" ? StagingChoice::kAuto
                                           : StagingChoice::kWriteCombined);
     }},
    {"run-size", 0, "SIZE", "Cap reads, batches and windows, down to one record (1b), for tests.",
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
    {"help", 0, "[common|all]", "Print the common options, or all.",
     [](Command& c, Value v) { c.action = v == "all" ? Action::kAllHelp : Action::kHelp; }, kGnu},
    {"version", 0, "", "Print the version.", [](Command& c, Value) { c.action = Action::kVersion; },
     kGnu},
    {"generate", 0, "man|bash|zsh", "Print the manual page, or a shell's completion script.",
     [](Command& c, Value v) {
       c.action = Action::kGenerate;
       c.generated = v;
     }},
};

constexpr Flag kCompatibility[] = {
    {"batch-size", 0, "N",
     "Accepted and ignored, since the plan chooses how much to merge at once.",
     [](Command&, Value v) { std::ignore = parse_count(v, 2); }, kGnu},
    {"compress-program", 0, "PROG", "The same as --spill-compression zstd. PROG is not run.",
     [](Command& c, Value) { c.options.set_spill_compression(SpillCompression::kZstd); }, kGnu},
    {"debug", 0, "", "Not supported. --dry-run shows how the keys were read.",
     [](Command&, Value) { refuse("it is not supported; --dry-run shows how the keys were read"); },
     kGnu},
};

constexpr FlagGroup kGroups[] = {
    {"Order", kOrder},
    {"Groups", kGroupFlags},
    {"Shuffling and positions", kPositions},
    {"Several outputs", kSplits},
    {"Lines", kLines},
    {"Orders of lines", kLineOrders},
    {"CSV", kCsv},
    {"Genome files", kGenomes},
    {"Fixed-size records", kRecords},
    {"Formats and compression", kFormats},
    {"Input and output", kActions},
    {"Steps for a cluster", kSteps},
    {"Resources", kResources},
    {"Reports", kReports},
    {"For scripts that call GNU sort", kCompatibility},
};

}  // namespace

std::span<const FlagGroup> flag_groups() { return kGroups; }

}  // namespace gpusort::cli
