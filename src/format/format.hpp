// The table of formats: all that differs between lines, CSV, NumPy arrays and the other records.
#pragma once

#include <memory>
#include <string>

#include "format/preamble.hpp"
#include "format/request.hpp"

namespace gpusort {

struct Format {
  Layout::Format id;
  const char* name;  ///< Worded to follow "cannot be used with" in a message.

  // Where it can be used.
  unsigned modifiers = 0;  ///< The Modifier bits that go with it.
  bool is_for_files = true;
  bool is_for_sorters = true;
  bool is_text = false;   ///< A text format may come as UTF-16.
  bool is_table = false;  ///< Whether its files hold columns, of which `Tables` makes the records.

  // How an automatic layout recognises it. Each test is tried on all formats before the next test.
  bool (*has_signature)(Bytes head) = nullptr;
  unsigned implied_by = 0;  ///< Any of these Modifier bits.
  bool (*fits_records)(Bytes head) = nullptr;
  /// For a format that was chosen through `implied_by` alone: throws if `input` cannot be of it.
  void (*check_implied)(Input& input) = nullptr;
  /// Whether it takes the place of the format that was chosen so, for text that starts with `head`.
  bool (*claims)(const FormatRequest& request, Bytes head) = nullptr;

  // Its preamble and its keys.
  /// `request` must outlive the result.
  std::unique_ptr<Preamble> (*make_preamble)(const FormatRequest& request,
                                             u64 host_budget) = make_plain_preamble;
  /// Null if the schema depends on an input, and so comes from `Preamble::schema`.
  Schema (*schema)(const FormatRequest& request) = nullptr;
  /// Whether the schema depends on the first records too, and not only on a header.
  bool samples_records = false;
  /// Spells the values that the first `parts` parts of the key have in `record`.
  std::vector<std::string> (*key_values)(const Schema& schema, u32 parts,
                                         ByteView record) = nullptr;

  // Where its records end.
  /// Whether a record's start can be found from any place in a file, so that tasks can share it.
  bool splits_anywhere = false;
  /// How a Sorter ends a push that lacks its line end. `head` is what was pushed so far.
  std::string (*line_end)(const FormatRequest& request, Bytes head) = nullptr;

  // Its errors. Where these are null, no record is bad. `place` is from `row_place`.
  const char* record_name = "row";
  void (*throw_bad_value)(const Schema& schema, ByteView record,
                          const std::string& place) = nullptr;
  /// The note for a record that has an odd value.
  std::string (*describe_odd_value)(const Schema& schema, ByteView record,
                                    const std::string& place) = nullptr;
  void (*throw_unfinished)(const std::string& place) = nullptr;

  [[nodiscard]] bool has_bad_records() const { return throw_bad_value != nullptr; }
};

/// The entry for `Layout::Format::kAuto` stands for a format that is not settled yet.
[[nodiscard]] const Format& format_of(Layout::Format id);

/// These three return null if there is no such format.
[[nodiscard]] const Format* format_with_signature(Bytes head);
[[nodiscard]] const Format* format_implied_by(unsigned modifiers);
[[nodiscard]] const Format* format_claiming(const FormatRequest& request, Bytes head);
/// Returns the first format whose `fits_records` accepts `head`. Lines accept anything.
[[nodiscard]] const Format& format_fitting(Bytes head);

}  // namespace gpusort
