#include "format/jsonl/paths.hpp"

#include "format/csv/columns.hpp"
#include "format/jsonl/path_sample.hpp"
#include "gpusort/text.hpp"
#include "keys/json_path.hpp"

namespace gpusort {
namespace {

/// A typed path reads its strings as a column of CSV with the same values would be read.
void settle_spellings(KeyPart& part, const PathSample& sample, const FormatRequest& request) {
  CellField field = sample.settle(part.cell.type, request.decimal_mark);
  field.column = part.cell.column;
  field.nulls_first = part.cell.nulls_first;
  if (field.type == Column::Type::kNumber && field.unit == kAnyUnit)
    field.usual_kind = CellKind::kNumber;
  part.cell = field;
}

}  // namespace

Schema compile_paths(const FormatRequest& request, Bytes first_lines, bool is_all,
                     const std::function<void(const std::string&)>& note) {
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
  for (std::size_t i = 0; i < schema.parts.size(); ++i) {
    KeyPart& part = schema.parts[i];
    if (part.cell.is_text()) continue;
    const PathSample sample(schema.key_spec(), part, whole_lines, is_all);
    if (part.cell.type != Column::Type::kAuto) {
      settle_spellings(part, sample, request);
    } else if (const auto remark = note ? sample.remark() : std::nullopt) {
      note("path " + schema.column_names[i] + ' ' + *remark);
    }
  }
  return schema;
}

}  // namespace gpusort
