#include "format/csv/spellings.hpp"

#include <algorithm>
#include <array>

#include "keys/csv_encoder.hpp"

namespace gpusort {

void Spellings::Votes::add(bool fits_first, bool fits_second) {
  if (fits_first != fits_second) ++(fits_first ? first : second);
}

std::optional<Reading> Spellings::Votes::winner() const {
  if (first + second == 0) return std::nullopt;
  return first >= second ? Reading::kFirst : Reading::kSecond;
}

void Spellings::Evidence::add(ByteView cell) {
  CellCursor value(cell);
  value.trim();
  const ByteView text = value.raw();
  if (means_missing(text)) return;
  ++values;
  const bool fits_point = CellNumberReader(text, '.').read().is_valid;
  const bool fits_comma = CellNumberReader(text, ',').read().is_valid;
  marks.add(fits_point, fits_comma);
  if (fits_point || fits_comma) return;
  const bool fits_day = CellDateReader(text, true).read().is_valid;
  const bool fits_month = CellDateReader(text, false).read().is_valid;
  orders.add(fits_day, fits_month);
  if (fits_day || fits_month) ++dates;
}

const Spellings::Evidence& Spellings::of_all_columns() {
  if (all_columns_) return *all_columns_;
  all_columns_ = std::make_unique<Evidence>();
  dialect_.for_each_row_of_body([&](ByteView row) {
    Cells cells(row, dialect_.sample.format().syntax());
    for (u32 column = 0; cells.seek(column); ++column) all_columns_->add(cells.at(column));
  });
  return *all_columns_;
}

bool Spellings::order_depends_on(Reading CellField::* choice, const CellField& field) const {
  std::vector<std::array<std::string, 2>> keys;  // Of each row, under both readings.
  for (const SampleRow& row : dialect_.body()) {
    keys.emplace_back();
    for (const Reading reading : {Reading::kFirst, Reading::kSecond}) {
      KeyPart part{.cell = field};
      part.cell.*choice = reading;
      Cells cells(row.content, dialect_.sample.format().syntax());
      KeyMeasure measure;
      encode_cell(part, cells, measure);
      std::string& key = keys.back()[reading == Reading::kFirst ? 0 : 1];
      key.resize(measure.size);
      KeyWriter writer{reinterpret_cast<u8*>(key.data())};
      encode_cell(part, cells, writer);
    }
  }
  std::ranges::sort(keys);
  const auto disagree = [](const auto& a, const auto& b) {
    return (a[0] <=> b[0]) != (a[1] <=> b[1]);
  };
  return std::ranges::adjacent_find(keys, disagree) != keys.end();
}

CellField Spellings::settle(u32 column, Column::Type type) {
  CellField field{.column = column, .type = type};
  if (field.is_text()) return field;
  Evidence own;
  dialect_.for_each_row_of_body(
      [&](ByteView row) { own.add(Cells(row, dialect_.sample.format().syntax()).at(column)); });
  field.has_dates =
      type == Column::Type::kAuto ? 2 * own.dates >= own.values : type != Column::Type::kNumber;

  // Other columns settle a doubt only if they all agree.
  const auto vote = [&](Votes Evidence::* question) {
    if (const std::optional<Reading> winner = (own.*question).winner()) return winner;
    const Votes& others = of_all_columns().*question;
    return others.first == 0 || others.second == 0 ? others.winner() : std::nullopt;
  };
  // A comma-separated file most likely has decimal points.
  const bool has_commas = dialect_.sample.format().delimiter == ',';
  field.decimal_mark =
      decimal_mark_ ? (*decimal_mark_ == ',' ? Reading::kSecond : Reading::kFirst)
                    : vote(&Evidence::marks)
                          .value_or(has_commas ? Reading::kFirstIfBoth : Reading::kUnsettled);
  if (!decimal_mark_ && type == Column::Type::kAuto) {
    // Accept both marks, or numbers with the other would silently sort as text.
    if (field.decimal_mark == Reading::kFirst) field.decimal_mark = Reading::kFirstIfBoth;
    if (field.decimal_mark == Reading::kSecond) field.decimal_mark = Reading::kSecondIfBoth;
    if (own.marks.first > 0 && own.marks.second > 0) field.decimal_mark = Reading::kUnsettled;
  }
  field.date_order = type == Column::Type::kDateMdy ? Reading::kSecond
                     : type == Column::Type::kDateDmy || !field.has_dates
                         ? Reading::kFirst
                         : vote(&Evidence::orders).value_or(Reading::kUnsettled);

  for (const auto choice : {&CellField::decimal_mark, &CellField::date_order}) {
    if (is_all_ && field.*choice == Reading::kUnsettled && !order_depends_on(choice, field)) {
      field.*choice = Reading::kFirst;
    }
  }
  return field;
}

}  // namespace gpusort
