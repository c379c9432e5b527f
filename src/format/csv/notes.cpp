#include "format/csv/notes.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "base/mention.hpp"
#include "format/csv/ambiguities.hpp"
#include "format/csv/lookalikes.hpp"
#include "keys/csv_encoder.hpp"

namespace gpusort {
namespace {

CellKind kind_of(ByteView text, const KeySpec& spec, const CellField& field) {
  if (field.type == Column::Type::kAuto ? !field.has_date_format : !field.has_dates) {
    bool unclear = false;
    const CellNumber number = read_cell_number(text, field, unclear);
    if (number.is_valid)
      return number.unit != kNoUnit && field.unit == kAnyUnit ? CellKind::kAmount
                                                              : CellKind::kNumber;
  }
  const CellDate date = read_any_date(text, field, spec.date_format);
  return date.is_valid ? date.kind : CellKind::kText;
}

std::string remark_on_mix(CellKind usual, CellKind odd, const CellCursor& example) {
  if (odd == CellKind::kAmount)
    return "has a unit in " + shown(example) +
           " and none in its first rows; amounts are sorted by their numbers, whatever their units";
  if (usual == CellKind::kNumber && is_amount(example.raw()))
    return "has another unit in " + shown(example) +
           ", which is sorted as text; convert the amounts to one unit";
  const bool has_text = usual == CellKind::kText || odd == CellKind::kText;
  return std::string("has both ") + name_of(usual) + " and " + name_of(odd) + " such as " +
         shown(example) + ", which are not compared by value" +
         (has_text ? "; state the column's type, or name what means no value with " +
                         mention(Setting::kNull)
                   : "");
}

/// Looks at the sample's cells of one key.
class KeyReview {
 public:
  KeyReview(const CsvDialect& dialect, const KeySpec& spec, CellField& field)
      : spec_(spec), field_(field) {
    dialect.for_each_row_of_body(
        [&](ByteView row) { add(Cells(row, spec.syntax).at(field.column)); });
  }

  /// Returns words that follow the column's name.
  std::optional<std::string> remark() {
    constexpr u64 kFewestRows = 3;
    constexpr u64 kRareShare = 20;
    std::optional<std::string> on_values = values_.empty() ? std::nullopt : remark_on_values();
    if (field_.type != Column::Type::kAuto || rows_ < kFewestRows ||
        values_.size() * kRareShare > rows_)
      return on_values;
    return "is empty in " + std::to_string(rows_ - values_.size()) + " of the first " +
           std::to_string(rows_) +
           " rows; check the column and the delimiter, and state its type if they are right";
  }

 private:
  void add(ByteView cell) {
    ++rows_;
    CellCursor value(cell, spec_.syntax);
    if (!field_.is_text()) value.trim();
    if (value.at_end() || is_stated_null(spec_, cell, value)) return;
    if (!field_.is_text() && means_missing(value.raw())) return;
    if (!field_.has_values || !lacks_value(spec_, cell, value)) values_.push_back(value);
  }

  [[nodiscard]] std::optional<std::string> remark_on_list() const {
    const auto is_listed = [&](const CellCursor& value) {
      return spec_.list.rank_of(value) != WordTable::kAbsent;
    };
    if (std::ranges::any_of(values_, is_listed)) return std::nullopt;
    return "has values such as " + shown(values_.front()) + ", none of which is in the list";
  }

  std::optional<std::string> remark_on_kinds() {
    std::map<CellKind, std::vector<CellCursor>> by_kind;
    for (const CellCursor& value : values_)
      by_kind[kind_of(value.raw(), spec_, field_)].push_back(value);
    // With a stated type, any text is an error.
    if (field_.type != Column::Type::kAuto && by_kind.contains(CellKind::kText))
      return std::nullopt;
    const auto count = [](const auto& entry) { return entry.second.size(); };
    const auto usual = std::ranges::max_element(by_kind, {}, count);
    if (usual->first == CellKind::kText) {
      if (std::optional<std::string> text = remark_on_lookalikes(usual->second)) return text;
    }
    if (by_kind.size() == 1) {
      field_.usual_kind = usual->first;
      return std::nullopt;
    }
    const auto odd = usual == by_kind.begin() ? std::next(usual) : by_kind.begin();
    return remark_on_mix(usual->first, odd->first, odd->second.front());
  }

  std::optional<std::string> remark_on_values() {
    if (field_.type == Column::Type::kListed) return remark_on_list();

    if (std::optional<std::string> text = remark_on_kinds()) return text;
    return remark_on_ambiguity(values_, field_);
  }

  const KeySpec& spec_;
  CellField& field_;
  u64 rows_ = 0;
  std::vector<CellCursor> values_;
};

}  // namespace

const char* name_of(CellKind kind) {
  switch (kind) {
    case CellKind::kNumber: return "numbers";
    case CellKind::kAmount: return "amounts";
    case CellKind::kDate: return "dates";
    case CellKind::kDayOfYear: return "dates without a year";
    case CellKind::kTime: return "times";
    case CellKind::kText: return "text";
    case CellKind::kUnknown: break;
  }
  return "numbers, then text";
}

std::optional<std::string> remark_on_widths(const CsvDialect& dialect) {
  const std::size_t names = dialect.names().size() + (dialect.has_row_names ? 1 : 0);
  const std::span<const SampleRow> body = dialect.body();
  const auto wide =
      std::ranges::find_if(body, [&](const SampleRow& row) { return row.width > names; });
  if (!dialect.header || wide == body.end()) return std::nullopt;
  // If all rows are as wide, it is the header that lacks a name.
  if (std::ranges::count(body, wide->cells, &SampleRow::cells) == std::ssize(body))
    return std::nullopt;
  return "the row " + shown({wide->content, {}}) +
         " has more cells than the header; quote a value that holds the delimiter, or confirm that "
         "with " +
         mention(Setting::kSeparator);
}

std::vector<std::string> review_keys(const CsvDialect& dialect, Schema& schema) {
  if (schema.parts.empty()) return {};
  const KeySpec spec = schema.key_spec();
  // Where all columns are the key, the later ones only break ties.
  const std::size_t keys = schema.parts.back().cell.is_rest ? 1 : schema.parts.size();
  std::vector<std::string> notes;

  const auto has_format = [](const KeyPart& part) { return part.cell.has_date_format; };
  if (!schema.date_format.empty() && std::ranges::none_of(schema.parts, has_format))
    notes.push_back("no key has dates in the format of " + mention(Setting::kDateFormat) +
                    ", so that is not used");
  for (std::size_t i = 0; i < keys; ++i) {
    CellField& field = schema.parts[i].cell;
    if ((field.is_text() && field.type != Column::Type::kListed) || field.type == Column::Type::kIp)
      continue;
    const std::optional<std::string> remark = KeyReview(dialect, spec, field).remark();
    if (remark) notes.push_back("column " + schema.column_names[i] + ' ' + *remark);
  }
  return notes;
}

std::optional<std::string> remark_on_other_mark(const CellCursor& value, const CellField& field) {
  bool unclear = false;
  const CellNumber number = read_cell_number(value.raw(), field, unclear);
  if (!number.is_valid || !has_unusual_mark(number, field)) return std::nullopt;
  return std::string("has a decimal ") + (number.has_decimal_comma ? "comma" : "point") + " in " +
         shown(value) + ", but numbers that fit both marks are read with a " +
         (number.has_decimal_comma ? "point" : "comma") + "; write them alike, or give " +
         mention(Setting::kDecimalMark);
}

std::string describe_odd_cell(const Schema& schema, ByteView row, const std::string& place) {
  const KeySpec spec = schema.key_spec();
  Cells cells(row, schema.syntax);
  for (std::size_t i = 0; i < schema.parts.size(); ++i) {
    KeyMeasure key;
    encode_cell(spec, schema.parts[i], cells, key);
    if (!key.has_odd_value) continue;
    const CellField& field = schema.parts[i].cell;
    CellCursor value = cells.value(field.column);
    value.trim();
    return place + ": column " + schema.column_names[i] + ' ' +
           remark_on_other_mark(value, field)
               .value_or(remark_on_mix(field.usual_kind, kind_of(value.raw(), spec, field), value));
  }
  if (may_be_several_rows(row, schema.syntax))
    return place + ": a quoted cell spans lines that look like rows; give " +
           mention(Setting::kQuote, "none") + " if they are rows, or else state the quote";
  return place +
         ": a cell goes on after its closing quote, which may shift the columns; if so, give " +
         mention(Setting::kQuote, "none") + " or " + mention(Setting::kEscape);
}

}  // namespace gpusort
