#include "format/csv/ambiguities.hpp"

#include <algorithm>

#include "base/mention.hpp"
#include "format/csv/sample.hpp"
#include "keys/cell_value.hpp"

namespace gpusort {
namespace {

using Values = std::span<const CellCursor>;
using Remark = std::optional<std::string>;

/// The least and the greatest of some numbers.
struct Spread {
  u64 least = kUnlimited;
  u64 most = 0;

  void add(u64 number) {
    least = std::min(least, number);
    most = std::max(most, number);
  }
  [[nodiscard]] u64 width() const { return most - std::min(least, most); }
};

std::string_view view_of(const CellCursor& value) {
  return as_text({value.raw().data, value.raw().size});
}

CellDate date_of(const CellCursor& value, const CellField& field) {
  bool unclear = false;
  return read_cell_date(value.raw(), field, {}, unclear);
}

std::string format_remedy() { return "; " + mention(Setting::kDateFormat) + " says otherwise"; }

/// Money seldom has three decimals, so $12.500 may be 12,500 pesos.
Remark on_three_decimals(Values values, const CellField& field) {
  if (field.unit == kNoUnit || field.unit == kAnyUnit || field.unit == '%' ||
      field.decimal_mark != Reading::kFirstIfBoth)
    return std::nullopt;
  const auto fits_comma = [&](const CellCursor& value) {
    return CellNumberReader(value.raw(), ',', field.unit).read().is_valid;
  };
  const auto example = std::ranges::find_if(values, [&](const CellCursor& value) {
    const CellNumber number = CellNumberReader(value.raw(), '.', field.unit).read();
    return number.has_marks && view_of(value).find('.') != std::string_view::npos;
  });
  if (example == values.end() || !std::ranges::all_of(values, fits_comma)) return std::nullopt;
  return "has amounts such as " + shown(*example) +
         ", whose point is taken as the decimal mark; say which it is with " +
         mention(Setting::kDecimalMark);
}

/// In 24-01-31 and 25-01-02, the first numbers vary so little that they may be the years.
Remark on_year_first(Values values, const CellField& field) {
  constexpr u64 kManyYears = 12;
  Spread first;
  Spread last;
  for (const CellCursor& value : values) {
    const ByteView text = value.raw();
    if (text.size < 8 || skip_digits(text, 0) != 2 || skip_digits(text, 3) != 5 ||
        skip_digits(text, 6) != 8 || !date_of(value, field).is_valid)
      return std::nullopt;
    first.add(TextReader{text}.take_digits(2));
    last.add(TextReader{text, 6}.take_digits(2));
  }
  if (field.type == Column::Type::kDateDmy || last.most > 31 || last.width() < kManyYears ||
      2 * first.width() > last.width() || first.most <= 12)
    return std::nullopt;
  return "has dates such as " + shown(values.front()) +
         ", whose last number is taken as the year; give the type date-dmy, or else " +
         mention(Setting::kDateFormat);
}

Remark on_century(Values values, const CellField& field) {
  constexpr u32 kDoubtfulYear = 2040;
  for (const CellCursor& value : values) {
    if (const u32 year = date_of(value, field).short_year; year >= kDoubtfulYear)
      return "has years of two digits, and " + shown(value) + " is taken to be in " +
             std::to_string(year) + "; give four, or confirm that with " +
             mention(Setting::kDateFormat);
  }
  return std::nullopt;
}

/// In Jan 23, Feb 23 and Jan 24, the numbers vary so little that they may be years.
Remark on_day_or_year(Values values, const CellField& field) {
  constexpr u64 kFewYears = 8;
  if (field.short_date != Reading::kUnsettled || field.usual_kind != CellKind::kDayOfYear)
    return std::nullopt;
  Spread years;
  Spread moments;
  for (const CellCursor& value : values) {
    const u32 year = read_usual_date(value.raw(), true, Reading::kSecond).short_year;
    if (year == 0) return std::nullopt;
    years.add(year);
    moments.add(date_of(value, field).seconds / kDaySeconds);
  }
  if (years.width() == 0 || years.width() > kFewYears || moments.width() <= kFewYears)
    return std::nullopt;
  return "has dates such as " + shown(values.front()) +
         ", whose number is taken as a day and not a year" + format_remedy();
}

/// Beside 1:02:03, a time such as 59:30 may be minutes and seconds.
Remark on_minutes(Values values, const CellField& field) {
  constexpr u64 kMarginSeconds = 3 * 60 * 60;
  if (field.usual_kind != CellKind::kTime || field.type != Column::Type::kAuto) return std::nullopt;
  Spread with_seconds;
  const CellCursor* latest = nullptr;
  u64 latest_seconds = 0;
  for (const CellCursor& value : values) {
    const u64 seconds = date_of(value, field).seconds;
    if (std::ranges::count(view_of(value), ':') > 1) {
      with_seconds.add(seconds);
    } else if (seconds > latest_seconds && is_digit(view_of(value).back())) {
      latest = &value;
      latest_seconds = seconds;
    }
  }
  if (latest == nullptr || with_seconds.most == 0 ||
      latest_seconds < with_seconds.most + kMarginSeconds)
    return std::nullopt;
  return "has times with and without seconds, and " + shown(*latest) +
         " is taken as hours and minutes; write them all alike, or confirm that with the type date";
}

}  // namespace

std::optional<std::string> remark_on_ambiguity(std::span<const CellCursor> values,
                                               const CellField& field) {
  if (!field.has_dates) return on_three_decimals(values, field);
  if (field.has_date_format) return std::nullopt;
  for (const auto check : {on_year_first, on_century, on_day_or_year, on_minutes}) {
    if (Remark remark = check(values, field)) return remark;
  }
  return std::nullopt;
}

}  // namespace gpusort
