#include "format/row_errors.hpp"

#include "format/format.hpp"

namespace gpusort {

std::string row_place(const std::string& input, u64 row) {
  return printable(input) + ": row " + std::to_string(row);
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

}  // namespace gpusort
