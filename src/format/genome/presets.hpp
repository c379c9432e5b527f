// The table of presets: what differs between the kinds of genome file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/types.hpp"
#include "gpusort/layout.hpp"

namespace gpusort {

struct GenomeKey {
  const char* name;
  u32 column;  ///< From 0.
  bool is_position;
};

struct GenomePreset {
  /// The lines of a header, without their ends.
  using Lines = std::vector<std::string>;

  const char* name;
  std::vector<std::string> prefixes;
  std::vector<GenomeKey> keys;
  std::vector<std::string> last_names;  ///< Of sequences that come after all others.

  /// Returns the name of the sequence that a header's line lists, or an empty view.
  std::string_view (*sequence_in)(std::string_view line) = [](std::string_view) {
    return std::string_view();
  };
  /// Whether the sequences are sorted as the header lists them.
  bool follows_header = false;
  /// Returns what a line says on which all inputs must agree: samples, columns or a sequence's
  /// length.
  std::string_view (*fact_in)(std::string_view line) = [](std::string_view) {
    return std::string_view();
  };
  /// Makes a header say that the file is sorted. `order` is the user's list of sequences, if any.
  void (*mark_sorted)(Lines& header, const std::vector<std::string>& order) =
      [](Lines&, const std::vector<std::string>&) {};
};

[[nodiscard]] const GenomePreset& preset_of(Layout::Preset id);

}  // namespace gpusort
