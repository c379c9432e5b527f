#include "format/row_errors.hpp"

#include "format/format.hpp"

namespace gpusort {

std::string row_place(const Schema& schema, const std::string& input, u64 row) {
  return printable(input) + ": " + format_of(schema.format_id).record_name + ' ' +
         std::to_string(row);
}

void throw_unfinished_record(const Schema& schema, const std::string& place) {
  if (const auto complain = format_of(schema.format_id).throw_unfinished) complain(place);
  throw_internal_error("the input ends with a whole record");
}

void throw_bad_value(const Schema& schema, ByteView row, const std::string& place) {
  if (const auto complain = format_of(schema.format_id).throw_bad_value)
    complain(schema, row, place);
  throw_internal_error("only a format with typed values has a bad one");
}

std::string describe_odd_value(const Schema& schema, ByteView row, const std::string& place) {
  return format_of(schema.format_id).describe_odd_value(schema, row, place);
}

void note_absent_paths(const Schema& schema, u64 found_parts, const Options::NoteCallback& note,
                       bool is_of_task) {
  if (schema.paths.empty()) return;
  for (u64 part = 0; part < std::min<u64>(schema.parts.size(), 64); ++part) {
    if ((found_parts >> part & 1) != 0) continue;
    note(std::string(is_of_task ? "no line of this task's share" : "no line that was read") +
         " has the path " + schema.column_names[part] + "; check " + mention(Setting::kKey));
  }
}

}  // namespace gpusort
