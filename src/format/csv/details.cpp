#include "format/csv/details.hpp"

#include "format/csv/notes.hpp"
#include "gpusort/text.hpp"

namespace gpusort {
namespace {

std::string quoted(u8 byte) {
  return '\'' + printable(std::string(1, static_cast<char>(byte))) + '\'';
}

std::string name_of_delimiter(const RecordFormat& format) {
  if (format.delimiter == format.terminator) return "none, one column";
  return (format.delimiter == '\t' ? "tab" : quoted(format.delimiter)) +
         (format.skips_spaces ? " and spaces" : "");
}

std::string describe_type(const CellField& field) {
  const std::string stated = Column{"", field.type}.to_string();
  if (field.is_text() || field.type == Column::Type::kIp) return stated.substr(1);
  const bool is_known = field.usual_kind != CellKind::kUnknown;
  std::string text = !stated.empty()                ? stated.substr(1)
                     : is_known || !field.has_dates ? name_of(field.usual_kind)
                                                    : "numbers, then dates, then text";
  if (field.usual_kind == CellKind::kText) return text;
  if (field.has_dates && field.usual_kind != CellKind::kNumber) {
    if (field.has_date_format) return text + " in the stated format";
    if (field.date_order == Reading::kUnsettled || field.usual_kind == CellKind::kTime) return text;
    return text +
           (field.date_order == Reading::kFirst ? ", day before month" : ", month before day");
  }
  if (field.unit != kNoUnit && field.unit != kAnyUnit) {
    std::string unit;
    for (Unit rest = field.unit; rest != 0; rest >>= 8) unit += static_cast<char>(rest);
    text += " in " + printable(unit);
  }
  const bool has_comma =
      field.decimal_mark == Reading::kSecond || field.decimal_mark == Reading::kSecondIfBoth;
  return text + (has_comma ? ", with a decimal comma" : "");
}

}  // namespace

std::vector<Forecast::Detail> describe_csv(const Schema& schema, const std::string& header) {
  const RecordFormat& format = schema.format;
  std::vector<Forecast::Detail> details = {
      {"delimiter", name_of_delimiter(format)},
      {"quoting", (format.quote != 0 ? quoted(format.quote) : "none") +
                      (format.escape != 0 ? ", with the escape " + quoted(format.escape) +
                                                (format.escapes_all ? "" : " within quotes")
                                          : "")},
      {"header", header}};
  for (std::size_t i = 0; i < schema.column_names.size(); ++i) {
    const CellField& field = schema.parts[i].cell;
    const std::string number = std::to_string(field.column + 1);
    const std::string& name = schema.column_names[i];
    details.push_back(
        {"key " + std::to_string(i + 1),
         "column " + number + (name != number ? ' ' + name : "") + ": " + describe_type(field)});
  }
  return details;
}

}  // namespace gpusort
