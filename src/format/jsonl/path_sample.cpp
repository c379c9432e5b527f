#include "format/jsonl/path_sample.hpp"

#include <algorithm>

#include "format/csv/lookalikes.hpp"
#include "format/csv/spellings.hpp"
#include "format/jsonl/paths.hpp"
#include "format/record_splitter.hpp"
#include "keys/json_encoder.hpp"

namespace gpusort {
namespace {

constexpr RecordFormat kValueRows{.boundary = Boundary::kUnquotedTerminator, .delimiter = ','};

/// Whether `value` has the same order beside `first` as text and by value: both are digits of one
/// length, or dates of ISO 8601 in one zone.
bool is_ordered_as_text(ByteView value, ByteView first) {
  constexpr u32 kDayBytes = sizeof "2024-01-31" - 1;
  const auto zone_of = [](ByteView date) {
    const std::string_view text = as_text({date.data, date.size});
    return text.substr(std::min(text.find_first_of("Z+-", kDayBytes), text.size()));
  };
  const auto is_iso = [](ByteView text) {
    return text.size > 4 && skip_digits(text, 0) == 4 && text[4] == '-';
  };
  if (is_iso(first)) return is_iso(value) && zone_of(value) == zone_of(first);
  return value.size == first.size && skip_digits(value, 0) == value.size;
}

}  // namespace

PathSample::PathSample(const KeySpec& spec, const KeyPart& part, Bytes lines, bool is_all)
    : column_(collect(spec, part, lines)),
      spec_(spec),
      is_all_(is_all && column_.sample.is_complete()) {
  spec_.syntax = kValueRows.syntax();
}

CsvDialect PathSample::collect(const KeySpec& spec, const KeyPart& part, Bytes lines) {
  std::string rows;
  RecordSplitter splitter(kJsonLines, lines);
  while (const std::optional<ByteView> line = splitter.next()) {
    const JsonValue value = JsonEncoder::find(spec, part, *line);
    if (value.text.size == 0) continue;
    has_numbers_ = has_numbers_ || is_digit(value.text[0]) || value.text[0] == '-';
    if (!value.is_string()) continue;
    rows += '"';
    for (const char byte : text_of(JsonString(value.content())))
      rows.append(byte == '"' ? 2 : 1, byte);
    rows += "\"\n";
  }
  return {CsvSample(as_bytes(rows), /*is_whole=*/true, kValueRows)};
}

CellField PathSample::settle(Column::Type type, std::optional<char> decimal_mark) const {
  return Spellings(column_, spec_, decimal_mark, is_all_).settle(0, type);
}

std::optional<std::string> PathSample::remark() const {
  std::vector<CellCursor> values;
  column_.for_each_row_of_body([&](ByteView row) {
    CellCursor value(row, spec_.syntax);
    value.trim();
    if (!means_missing(value.raw()) && !means_no_value(value.raw()) &&
        !is_stated_null(spec_, row, value))
      values.push_back(value);
  });
  if (values.empty()) return std::nullopt;
  const CellField field = settle(Column::Type::kAuto, std::nullopt);
  if (!field.has_values) return remark_on_lookalikes(values);

  const auto example = std::ranges::find_if(values, [&](const CellCursor& value) {
    return has_numbers_ || !is_ordered_as_text(value.raw(), values.front().raw());
  });
  if (example == values.end()) return std::nullopt;
  return "has strings such as " + shown(*example) + ", which are sorted as text; give the type " +
         (field.has_dates ? "date" : "number") + " to sort them by value, or else text";
}

}  // namespace gpusort
