#include "format/csv/errors.hpp"

#include "base/errors.hpp"
#include "format/csv/sample.hpp"
#include "gpusort/text.hpp"
#include "keys/csv_encoder.hpp"

namespace gpusort {
namespace {

constexpr std::size_t kShownBytes = 60;

std::string complaint(CellFault fault) {
  switch (fault) {
    case CellFault::kNoNumber: return "is not a number; correct it, or sort by another type";
    case CellFault::kNoDate: return "is not a date; correct it, or sort by another type";
    case CellFault::kDecimalMark:
      return "may have a decimal point or a decimal comma; say which with " +
             mention(Setting::kDecimalMark, "point") + " or " +
             mention(Setting::kDecimalMark, "comma");
    case CellFault::kDateOrder:
    case CellFault::kNone: break;
  }
  return "may have the day or the month first; say which with the type date-dmy or date-mdy";
}

/// The message for a value whose spelling contradicts its column's.
std::string contradiction(CellFault fault) {
  return fault == CellFault::kDecimalMark
             ? "is not a number with this column's decimal mark; correct it, or check " +
                   mention(Setting::kDecimalMark)
             : "is not a date with this column's order of day and month; correct it, or check the "
               "type, date-dmy or date-mdy";
}

}  // namespace

void throw_unclosed_quote(const std::string& place) {
  throw Error(ErrorCode::kBadInput,
              place +
                  ": a quote is opened and never closed; close it, or check the delimiter with " +
                  mention(Setting::kSeparator));
}

void throw_bad_cell(const Schema& schema, ByteView row, const std::string& place) {
  Cells cells(row, schema.syntax);
  for (std::size_t i = 0; i < schema.parts.size(); ++i) {
    KeyMeasure unused;
    const CellField& field = schema.parts[i].cell;
    const CellFault fault = encode_cell(schema.parts[i], cells, unused);
    if (fault == CellFault::kNone) continue;
    const Reading reading =
        fault == CellFault::kDecimalMark ? field.decimal_mark : field.date_order;
    const bool contradicts = fault >= CellFault::kDecimalMark && reading != Reading::kUnsettled;
    std::string value = unquoted(cells.at(field.column));
    if (value.size() > kShownBytes) value = value.substr(0, kShownBytes) + "...";
    throw Error(ErrorCode::kBadInput, place + ", column " + schema.column_names[i] + ": '" +
                                          printable(value) + "' " +
                                          (contradicts ? contradiction(fault) : complaint(fault)));
  }
  throw_internal_error("the host finds the bad value that the backend did");
}

}  // namespace gpusort
