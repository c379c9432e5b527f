#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpusort/gpusort.hpp"

namespace gpusort::cli {

/// What a command line asks for.
struct Command {
  enum class Action { kSort, kCheck, kCheckQuietly, kHelp, kAllHelp, kVersion, kGenerate };
  using Format = Layout::Format;
  enum class Step { kRuns, kMerge, kFinish, kStatus };
  enum class ShowProgress { kOnTerminal, kAlways, kNever };

  Action action = Action::kSort;
  bool merge = false;
  bool dry_run = false;
  bool has_own_flags = false;  ///< Whether it has a flag that GNU sort lacks.
  std::string generated;       ///< What kGenerate prints.
  std::vector<std::string> files;
  std::optional<std::string> file_list;
  std::optional<std::string> output;
  std::optional<std::string> stats_file;
  ShowProgress progress = ShowProgress::kOnTerminal;
  std::vector<int> devices;
  Options options;

  std::optional<std::string> work_dir;
  std::optional<Step> step;
  std::optional<ClusterSort::Part> part;

  Format format = Format::kAuto;
  bool verbatim = false;
  Compression input_compression = Compression::kAuto;
  Compression output_compression = Compression::kAuto;
  int compression_level = 0;
  std::optional<std::uint64_t> row_group_size;
  bool reverse = false;
  bool unique = false;
  bool stable = false;
  std::optional<std::uint64_t> limit;

  std::optional<std::uint64_t> group_keys;
  std::optional<std::uint64_t> per_group;
  bool keeps_last = false;
  bool shuffle = false;
  std::optional<std::uint64_t> seed;
  bool argsort = false;
  std::optional<std::uint64_t> split_rows;
  std::optional<std::uint64_t> split_size;
  bool split_groups = false;

  std::optional<std::uint64_t> record_size;
  std::optional<Key> array_type;
  std::vector<std::string> by;
  std::optional<char> decimal_mark;
  std::optional<char> quote;
  std::optional<char> escape;
  std::vector<std::string> nulls;
  std::optional<std::string> date_format;
  std::optional<std::string> list_file;
  std::optional<Layout::Preset> preset;
  std::uint64_t header_bytes = 0;

  std::vector<std::string> keys;  ///< As -k spells them.
  std::string key_letters;        ///< The letters of the global flags that keys inherit, except -r.
  std::optional<std::string> separator;
  std::optional<std::string> random_source;
  bool zero_terminated = false;
  bool count = false;
  std::optional<std::uint64_t> header_lines;
  std::vector<std::string> header_prefixes;

  [[nodiscard]] bool checks() const {
    return action == Action::kCheck || action == Action::kCheckQuietly;
  }

  [[nodiscard]] bool is_step() const { return work_dir || step || part; }

  /// Whether it only prints something about the program, and so ends the reading of flags.
  [[nodiscard]] bool is_query() const { return action != Action::kSort && !checks(); }

  /// Throws Error if the flags contradict each other.
  [[nodiscard]] Layout layout() const;
};

/// Throws the Error for a command line that makes no sense.
[[noreturn]] void refuse(const std::string& message);

}  // namespace gpusort::cli
