#include "format/csv/spellings.hpp"

#include <algorithm>
#include <array>

#include "keys/csv_encoder.hpp"

namespace gpusort {
namespace {

/// Whether the countries of a currency write a decimal point.
bool goes_with_point(Unit unit) {
  return std::ranges::any_of(
      std::array{"$", "US$", "USD", "£", "\xA3", "GBP"},
      [&](std::string_view name) { return unit == little_endian(as_bytes(name)); });
}

}  // namespace

void Spellings::Votes::add(bool fits_first, bool fits_second) {
  if (fits_first != fits_second) ++(fits_first ? first : second);
}

std::optional<Reading> Spellings::Votes::winner() const {
  if (first + second == 0) return std::nullopt;
  return first >= second ? Reading::kFirst : Reading::kSecond;
}

void Spellings::add(Evidence& evidence, ByteView cell) const {
  CellCursor value(cell, spec_.syntax);
  value.trim();
  const ByteView text = value.raw();
  if (means_missing(text) || is_stated_null(spec_, cell, value)) return;
  ++(lacks_value(spec_, cell, value) ? evidence.voids : evidence.values);
  if (spec_.date_format.size > 0 && DateFormatReader(text).read(spec_.date_format).is_valid) {
    ++evidence.stated_dates;
    return;
  }
  if (std::none_of(text.data, text.data + text.size, is_digit) && text.size > sizeof "-Infinity")
    return;

  const CellNumber with_point = CellNumberReader(text, '.', kAnyUnit).read();
  const CellNumber with_comma = CellNumberReader(text, ',', kAnyUnit).read();
  evidence.marks.add(with_point.is_valid, with_comma.is_valid);
  if (with_point.is_valid || with_comma.is_valid) {
    ++evidence.numbers[(with_point.is_valid ? with_point : with_comma).unit];
    return;
  }
  const CellDate day_first = read_usual_date(text, true, Reading::kFirst);
  const CellDate month_first = read_usual_date(text, false, Reading::kSecond);
  evidence.orders.add(day_first.is_valid, month_first.is_valid);
  if (day_first.is_valid || month_first.is_valid) ++evidence.dates;
  // "Apr-7" can only have a day, and "Apr-77" only a year.
  const bool is_short = !day_first.has_order && text.size <= sizeof "September-77" &&
                        std::count_if(text.data, text.data + text.size, is_digit) <= 2;
  if (is_short && day_first.is_valid)
    evidence.short_dates.add(day_first.kind == CellKind::kDayOfYear, month_first.short_year != 0);
}

const Spellings::Evidence& Spellings::of_all_columns() {
  if (all_columns_) return *all_columns_;
  all_columns_ = std::make_unique<Evidence>();
  dialect_.for_each_row_of_body([&](ByteView row) {
    Cells cells(row, dialect_.sample.format().syntax());
    for (u32 column = 0; cells.seek(column); ++column) add(*all_columns_, cells.at(column));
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
      encode_cell(spec_, part, cells, measure);
      std::string& key = keys.back()[reading == Reading::kFirst ? 0 : 1];
      key.resize(measure.size);
      KeyWriter writer{reinterpret_cast<u8*>(key.data())};
      encode_cell(spec_, part, cells, writer);
    }
  }
  std::ranges::sort(keys);
  const auto disagree = [](const auto& a, const auto& b) {
    return (a[0] <=> b[0]) != (a[1] <=> b[1]);
  };
  return std::ranges::adjacent_find(keys, disagree) != keys.end();
}

void Spellings::settle_kind(CellField& field, const Evidence& own) const {
  const bool is_stated = field.type != Column::Type::kAuto;
  u64 numbers = 0;
  u64 most = 0;
  u64 units = 0;
  field.unit = kAnyUnit;
  for (const auto& [unit, count] : own.numbers) {
    numbers += count;
    if (unit == kNoUnit) continue;
    ++units;
    if (count > most) field.unit = unit;
    most = std::max(most, count);
  }
  const bool has_sign = field.unit != kAnyUnit && !is_word(field.unit);
  if (!is_stated && (units > 1 || (2 * numbers < own.values && !has_sign))) {
    field.unit = kNoUnit;
    numbers = own.numbers.contains(kNoUnit) ? own.numbers.at(kNoUnit) : 0;
  }

  const u64 dates = own.dates + own.stated_dates;
  field.has_dates = is_stated ? field.type != Column::Type::kNumber : 2 * dates >= own.values;
  field.has_date_format =
      field.has_dates && spec_.date_format.size > 0 && 2 * own.stated_dates >= dates;
  const bool has_only_voids = is_all_ && own.values == 0 && own.voids > 0;
  field.has_values = is_stated || (2 * (numbers + dates) >= own.values && !has_only_voids);
}

// Other columns settle a doubt only if they all agree.
std::optional<Reading> Spellings::vote(const Evidence& own, Votes Evidence::* question) {
  if (const std::optional<Reading> winner = (own.*question).winner()) return winner;
  const Votes& others = of_all_columns().*question;
  return others.first == 0 || others.second == 0 ? others.winner() : std::nullopt;
}

Reading Spellings::decimal_mark_of(const CellField& field, const Evidence& own) {
  if (decimal_mark_) return *decimal_mark_ == ',' ? Reading::kSecond : Reading::kFirst;
  const bool has_likely_point =
      dialect_.sample.format().delimiter == ',' || goes_with_point(field.unit);
  const Reading mark =
      vote(own, &Evidence::marks)
          .value_or(has_likely_point ? Reading::kFirstIfBoth : Reading::kUnsettled);
  if (field.type != Column::Type::kAuto) return mark;
  // Accept both marks, or numbers with the other would silently sort as text.
  if (own.marks.first > 0 && own.marks.second > 0) return Reading::kUnsettled;
  return mark == Reading::kFirst    ? Reading::kFirstIfBoth
         : mark == Reading::kSecond ? Reading::kSecondIfBoth
                                    : mark;
}

CellField Spellings::settle(u32 column, Column::Type type) {
  CellField field{.column = column, .type = type, .has_values = type == Column::Type::kIp};
  if (field.is_text() || type == Column::Type::kIp) return field;
  Evidence own;
  dialect_.for_each_row_of_body(
      [&](ByteView row) { add(own, Cells(row, spec_.syntax).at(column)); });
  settle_kind(field, own);
  field.decimal_mark = decimal_mark_of(field, own);
  field.short_date = own.short_dates.winner().value_or(Reading::kUnsettled);
  field.date_order = type == Column::Type::kDateMdy ? Reading::kSecond
                     : type == Column::Type::kDateDmy || !field.has_dates
                         ? Reading::kFirst
                         : vote(own, &Evidence::orders).value_or(Reading::kUnsettled);

  for (const auto choice : {&CellField::decimal_mark, &CellField::date_order}) {
    if (is_all_ && field.*choice == Reading::kUnsettled && !order_depends_on(choice, field)) {
      field.*choice = Reading::kFirst;
    }
  }
  return field;
}

}  // namespace gpusort
