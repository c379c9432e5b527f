#include "format/csv/columns.hpp"

#include <algorithm>
#include <charconv>

#include "base/errors.hpp"
#include "base/mention.hpp"
#include "base/utf8.hpp"
#include "format/csv/spellings.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"
#include "keys/ascii.hpp"

namespace gpusort {
namespace {

using Names = std::vector<std::string>;

/// Returns `column` with its suffixes as part of its name, if one of `names` is spelled so.
std::optional<Column> with_suffixes_in_name(const Names& names, const Column& column) {
  Column typed = column;
  typed.descending = false;
  typed.nulls_first = false;
  const auto has = [&](const Column& spelled) {
    return std::ranges::find(names, spelled.to_string()) != names.end();
  };
  if (has(column)) return Column{column.to_string()};
  const bool has_new_type =
      column.type == Column::Type::kIp || column.type == Column::Type::kListed;
  if (!has_new_type || !has(typed)) return std::nullopt;
  return Column{.name = typed.to_string(),
                .descending = column.descending,
                .nulls_first = column.nulls_first};
}

/// Takes each byte that is not valid UTF-8 as Latin-1.
std::string as_utf8(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    result += text.substr(0, length);
    if (length == 0) append_utf8(result, static_cast<u8>(text.front()));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string loosely(const std::string& name) {
  std::string text = as_utf8(name);
  text.erase(text.find_last_not_of(" \t") + 1);
  text.erase(0, text.find_first_not_of(" \t"));
  for (char& byte : text) byte = static_cast<char>(to_upper(static_cast<u8>(byte)));
  return text;
}

std::vector<u32> matches(const Names& names, const std::string& name, bool loose) {
  const std::string wanted = loose ? loosely(name) : name;
  std::vector<u32> found;
  for (u32 i = 0; i < names.size(); ++i) {
    if ((loose ? loosely(names[i]) : names[i]) == wanted) found.push_back(i);
  }
  return found;
}

[[noreturn]] void refuse_unknown(const Names& names, const Column& column, u32 width) {
  constexpr std::size_t kMaxListed = 100;
  const std::size_t colon = column.name.find(':');
  const Column front{column.name.substr(0, colon)};
  const bool has_odd_type =
      colon != std::string::npos && (has_name(names, front) || column_number(front));
  std::string message =
      has_odd_type ? "'" + printable(column.name.substr(colon + 1)) + "' is no type of column; "
                   : "there is no column '" + printable(column.name) + "'; ";
  if (names.empty())
    message += "without a header, give a number from 1 to " + std::to_string(width);
  for (std::size_t i = 0; i < std::min(names.size(), kMaxListed); ++i) {
    message +=
        (i == 0 ? "the columns are '" : ", '") + printable(as_utf8(names[i].substr(0, 80))) + "'";
  }
  if (names.size() > kMaxListed) message += " and more";
  if (!names.empty() && names.front().starts_with('#'))
    message += "; " + mention(Setting::kHeaderPrefix) + " skips comments";
  if (!names.empty() && (names.front().starts_with('[') || names.front().starts_with('{')))
    message += "; for JSON, give " + mention(Setting::kFormat, "jsonl") +
               ", after jq -c '.[]' if it is one array";
  if (column.name.find(',') != std::string::npos)
    message += "; repeat " + mention(Setting::kKey) + " for more than one";
  if (colon != std::string::npos)
    message +=
        ", and the types text, nocase, natural, number, date, date-dmy, date-mdy, ip and listed; a "
        "key is "
        "COLUMN[:TYPE][:asc|:desc][:nulls-first], in that order";
  throw Error(ErrorCode::kInvalidArgument, message);
}

/// Returns the column's index, from 0. If the header has a name such as "a:text", the suffix is
/// part of the name, and `column` is changed to match.
u32 find_column(const Names& names, u32 width, Column& column) {
  column = with_suffixes_in_name(names, column).value_or(column);
  std::vector<u32> found = matches(names, column.name, false);
  const u64 number = column_number(column).value_or(0);
  if (found.empty() && number >= 1 && number <= width) return static_cast<u32>(number - 1);
  if (found.empty()) found = matches(names, column.name, true);
  if (found.empty()) refuse_unknown(names, column, width);
  if (found.size() == 1) return found.front();
  throw Error(ErrorCode::kInvalidArgument,
              "columns " + std::to_string(found[0] + 1) + " and " + std::to_string(found[1] + 1) +
                  " are both named '" + printable(column.name) + "'; give the number of one");
}

}  // namespace

void check_list(const Schema& schema) {
  const bool is_used = std::ranges::any_of(
      schema.parts, [](const KeyPart& part) { return part.cell.type == Column::Type::kListed; });
  if (is_used && schema.list.empty())
    throw_invalid_argument("the type listed needs " + mention(Setting::kList));
  if (!is_used && !schema.list.empty())
    throw_invalid_argument(mention(Setting::kList) + " needs a key such as " +
                           mention(Setting::kKey, "1:listed"));
}

bool has_name(const Names& names, const Column& column) {
  return !matches(names, column.name, true).empty() || with_suffixes_in_name(names, column);
}

std::optional<u64> column_number(const Column& column) {
  u64 number = 0;
  const char* end = column.name.data() + column.name.size();
  const auto [stop, failure] = std::from_chars(column.name.data(), end, number);
  return failure == std::errc{} && stop == end ? std::optional(number) : std::nullopt;
}

Schema compile_columns(const CsvDialect& dialect, const FormatRequest& request, bool is_all) {
  Names names = dialect.names();
  if (dialect.has_row_names) names.insert(names.begin(), "");
  auto width = static_cast<u32>(std::max<std::size_t>(names.size(), 1));
  for (const SampleRow& row : dialect.body()) width = std::max(width, row.width);
  if (names.empty() && !dialect.body().empty()) {
    width = std::max(width, static_cast<u32>(dialect.sample.values(dialect.body().front()).size()));
  }

  Schema schema{.format = dialect.sample.format(),
                .encoder = Encoder::kCsv,
                .syntax = dialect.sample.format().syntax(),
                .nulls = make_word_table(request.nulls),
                .list = make_word_table(request.list),
                .date_format = request.date_format};
  schema.syntax.doubts_quotes = !request.quote && !request.escape;
  schema.syntax.has_clean_quotes = schema.syntax.doubts_quotes && dialect.sample.has_clean_quotes();
  schema.syntax.width = dialect.sample.usual_width();
  if (request.shuffles) return schema;
  Spellings spellings(dialect, schema.key_spec(), request.decimal_mark, is_all);
  const auto add = [&](u32 place, const Column& column) {
    schema.parts.push_back(
        {.descending = column.descending, .cell = spellings.settle(place, column.type)});
    schema.parts.back().cell.nulls_first = column.nulls_first;
    schema.column_names.push_back(place < names.size() && !names[place].empty()
                                      ? "'" + printable(as_utf8(names[place])) + "'"
                                      : std::to_string(place + 1));
  };
  if (request.columns.empty() || dialect.sample.rows().empty()) {
    for (u32 place = 0; place < std::min<u64>(width, kMaxKeys - 1); ++place) add(place, {});
    // The cells of longer rows count too, or -u would drop rows that differ in them.
    schema.parts.push_back(
        {.cell = {.column = static_cast<u32>(schema.parts.size()), .is_rest = true}});
    if (request.columns.empty()) check_list(schema);
    return schema;
  }
  for (Column column : request.columns) {
    const u32 place = find_column(names, width, column);
    add(place, column);
  }
  check_list(schema);
  return schema;
}

}  // namespace gpusort
