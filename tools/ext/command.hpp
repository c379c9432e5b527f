#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpusort/gpusort.hpp"

namespace gpusort::cli {

/// What a command line asks for.
struct Command {
  enum class Action { kSort, kCheck, kCheckQuietly, kHelp, kVersion };
  enum class Format { kAuto, kFixed, kLines };
  enum class ShowProgress { kOnTerminal, kAlways, kNever };

  Action action = Action::kSort;
  bool dry_run = false;
  std::vector<std::string> inputs;
  std::optional<std::string> output;
  std::optional<std::string> stats_file;
  ShowProgress progress = ShowProgress::kOnTerminal;
  Options options;

  Format format = Format::kAuto;
  std::optional<std::uint64_t> record_size;
  std::optional<Key> array_type;
  std::vector<std::string> by;
  std::uint64_t header_bytes = 0;
  bool reverse = false;
  bool unique = false;

  [[nodiscard]] bool checks() const {
    return action == Action::kCheck || action == Action::kCheckQuietly;
  }

  /// Throws Error if the flags contradict each other.
  [[nodiscard]] Layout layout() const;
};

/// Throws the Error for a command line that makes no sense.
[[noreturn]] void refuse(const std::string& message);

}  // namespace gpusort::cli
