#include "format/csv/errors.hpp"

#include "base/errors.hpp"
#include "format/csv/sample.hpp"
#include "gpusort/text.hpp"
#include "keys/csv_encoder.hpp"

namespace gpusort {
namespace {

std::string quoting_remedy() {
  return "; close it, or say how the file is written with " + mention(Setting::kQuote, "none") +
         ", " + mention(Setting::kEscape) + " or " + mention(Setting::kSeparator);
}

bool has_other_unit(ByteView text, const CellField& field) {
  CellField any = field;
  any.unit = kAnyUnit;
  bool unclear = false;
  return read_cell_number(text, any, unclear).is_valid;
}

std::string complaint(CellFault fault, ByteView text, const CellField& field) {
  const std::string remedy = "; correct it, or name it with " + mention(Setting::kNull) +
                             " if it means no value, or sort by another type";
  switch (fault) {
    case CellFault::kNoNumber:
      return has_other_unit(text, field)
                 ? "has another unit than the column's other numbers; convert them to one"
                 : "is not a number" + remedy;
    case CellFault::kNoDate:
      return field.has_date_format
                 ? "is not a date in the format of " + mention(Setting::kDateFormat) + remedy
                 : "is not a date" + remedy + ", or give " + mention(Setting::kDateFormat);
    case CellFault::kNoAddress: return "is not an IP address" + remedy;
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

std::string describe_fault(CellFault fault, ByteView text, const CellField& field) {
  const Reading reading = fault == CellFault::kDecimalMark ? field.decimal_mark : field.date_order;
  const bool contradicts = fault >= CellFault::kDecimalMark && reading != Reading::kUnsettled;
  return contradicts ? contradiction(fault) : complaint(fault, text, field);
}

void throw_unclosed_quote(const std::string& place) {
  throw Error(ErrorCode::kBadInput,
              place + ": a quote is opened and never closed" + quoting_remedy());
}

void throw_row_fault(RowFault fault, const std::string& place) {
  throw Error(
      ErrorCode::kBadInput,
      fault == RowFault::kStrayQuote
          ? place + ": a quote is opened, and the next one is within a cell of a later line" +
                quoting_remedy()
          : place +
                ": some rows end in CR alone and others in LF; convert the line ends to one kind");
}

void throw_bad_cell(const Schema& schema, ByteView row, const std::string& place) {
  if (const RowFault fault = find_row_fault(row, schema.syntax); fault != RowFault::kNone)
    throw_row_fault(fault, place);
  Cells cells(row, schema.syntax);
  for (std::size_t i = 0; i < schema.parts.size(); ++i) {
    KeyMeasure unused;
    const CellField& field = schema.parts[i].cell;
    const CellFault fault = encode_cell(schema.key_spec(), schema.parts[i], cells, unused);
    if (fault == CellFault::kNone) continue;
    CellCursor value = cells.value(field.column);
    value.trim();
    throw Error(ErrorCode::kBadInput, place + ", column " + schema.column_names[i] + ": " +
                                          shown(value) + ' ' +
                                          describe_fault(fault, value.raw(), field));
  }
  throw_internal_error("the host finds the bad value that the backend did");
}

}  // namespace gpusort
