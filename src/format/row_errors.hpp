// What to tell a user about a record that cannot be sorted.
#pragma once

#include <string>

#include "format/schema.hpp"
#include "gpusort/options.hpp"

namespace gpusort {

/// Where some records come from.
struct Origin {
  const char* input = "";  ///< The input's name, which must outlive this.
  u64 rows_before = 0;     ///< Header rows, plus rows that an earlier attempt put in runs.
  u64 offset = 0;          ///< The offset of its first record, among the records of all inputs.
  u64 number = 0;          ///< The input's index, from 0.
  u64 bytes_before = 0;    ///< The bytes of the input's records before these.
  bool is_jump =
      false;  ///< Whether the records before it in the sort do not precede it in the inputs.
  bool is_midway = false;  ///< Whether `rows_before` is unknown, since a task has entered here.
};

/// Such as "data.csv: row 7", and escaped. Rows count from 1, with the header and blank ones.
[[nodiscard]] std::string row_place(const Schema& schema, const std::string& input, u64 row);

/// For a record that never ends, such as a row whose quote is not closed.
[[noreturn]] void throw_unfinished_record(const Schema& schema, const std::string& place);

/// For a row whose key has a bad value.
[[noreturn]] void throw_bad_value(const Schema& schema, ByteView row, const std::string& place);

/// The note for a row whose key has an odd value.
[[nodiscard]] std::string describe_odd_value(const Schema& schema, ByteView row,
                                             const std::string& place);

/// Gives a note for each path of the key that is not among `found_parts`. See Batch::found_parts.
void note_absent_paths(const Schema& schema, u64 found_parts, const Options::NoteCallback& note,
                       bool is_of_task = false);

}  // namespace gpusort
