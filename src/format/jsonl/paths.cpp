#include "format/jsonl/paths.hpp"

#include "format/csv/columns.hpp"
#include "format/csv/spellings.hpp"
#include "format/record_splitter.hpp"
#include "gpusort/text.hpp"
#include "keys/json_encoder.hpp"

namespace gpusort {
namespace {

constexpr RecordFormat kValueRows{.boundary = Boundary::kUnquotedTerminator, .delimiter = ','};

/// The strings that the path of `part` leads to, as a CSV file of one column.
std::string strings_at(const KeySpec& spec, const KeyPart& part, Bytes lines) {
  std::string rows;
  RecordSplitter splitter(kJsonLines, lines);
  while (const std::optional<ByteView> line = splitter.next()) {
    const JsonValue value = JsonEncoder::find(spec, part, *line);
    if (value.text.size == 0 || !value.is_string()) continue;
    rows += '"';
    for (const char byte : text_of(JsonString(value.content())))
      rows.append(byte == '"' ? 2 : 1, byte);
    rows += "\"\n";
  }
  return rows;
}

/// A typed path reads its strings as a column of CSV with the same values would be read.
void settle_spellings(KeyPart& part, KeySpec spec, const FormatRequest& request, Bytes lines,
                      bool is_all) {
  const std::string rows = strings_at(spec, part, lines);
  const CsvDialect column{CsvSample(as_bytes(rows), /*is_whole=*/true, kValueRows)};
  spec.syntax = kValueRows.syntax();
  CellField field =
      Spellings(column, spec, request.decimal_mark, is_all && column.sample.is_complete())
          .settle(0, part.cell.type);
  field.column = part.cell.column;
  field.nulls_first = part.cell.nulls_first;
  if (field.type == Column::Type::kNumber && field.unit == kAnyUnit)
    field.usual_kind = CellKind::kNumber;
  part.cell = field;
}

}  // namespace

Schema compile_paths(const FormatRequest& request, Bytes first_lines, bool is_all) {
  Schema schema{.format = kJsonLines,
                .encoder = Encoder::kJson,
                .nulls = make_word_table(request.nulls),
                .list = make_word_table(request.list),
                .date_format = request.date_format};
  for (const Column& path : request.columns.empty() ? std::vector{Column{"."}} : request.columns) {
    schema.parts.push_back({.descending = path.descending,
                            .cell = {.column = static_cast<u32>(schema.paths.size()),
                                     .type = path.type,
                                     .nulls_first = path.nulls_first}});
    append_json_path(schema.paths, path.name);
    schema.column_names.push_back('\'' + printable(path.name) + '\'');
  }
  check_list(schema);

  std::vector<u8> lines(first_lines.size() + 1 + kReadSlack, '\n');
  std::ranges::copy(first_lines, lines.begin());
  const Bytes whole_lines = Bytes(lines).first(first_lines.size() + (is_all ? 1 : 0));
  for (KeyPart& part : schema.parts) {
    if (part.cell.type != Column::Type::kAuto && !part.cell.is_text())
      settle_spellings(part, schema.key_spec(), request, whole_lines, is_all);
  }
  return schema;
}

}  // namespace gpusort
