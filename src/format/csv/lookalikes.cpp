#include "format/csv/lookalikes.hpp"

#include <algorithm>
#include <cctype>

#include "base/mention.hpp"
#include "format/csv/sample.hpp"
#include "keys/calendar.hpp"
#include "keys/cell_address.hpp"
#include "keys/cell_number.hpp"

namespace gpusort {
namespace {

constexpr u32 kLongestValue = 80;

bool is_address(ByteView text) { return read_cell_address(text).is_valid; }

/// Whether it is the name of a month or a weekday, or has such a word and a digit.
bool names_day(ByteView text) {
  const bool has_digit = std::any_of(text.data, text.data + text.size, is_digit);
  for (u32 at = 0; at < (has_digit ? text.size : 1); ++at) {
    TextReader word{text, at};
    if (at > 0 && is_letter(text[at - 1])) continue;
    const bool is_name = take_month_name(word) != 0 || take_weekday_name(word) != 0;
    if (is_name && (has_digit ? !is_letter(word.peek()) : word.at_end())) return true;
  }
  return false;
}

/// As in "Q1 2023" and "9 de enero de 2023", or "2024-01-31 10:00 Europe/Paris".
bool has_year_at_an_end(ByteView text) {
  constexpr u32 kLongestDate = 32;
  const auto is_year = [&](u32 at) {
    return skip_digits(text, at) == at + 4 && TextReader{text, at}.take_one_of("19 20 ") != 0;
  };
  if (text.size < 6) return false;
  return (text.size <= kLongestDate && text[text.size - 5] == ' ' && is_year(text.size - 4)) ||
         (is_year(0) && text[4] == '-' && is_digit(text[5]));
}

/// As in "Ksh 900", "R9.50" and ="9". In a name such as chr9, letters touch plain digits.
bool has_number_after_prefix(ByteView text) {
  constexpr u32 kLongestPrefix = 5;
  u32 start = 0;
  while (start < text.size && !is_digit(text[start])) ++start;
  if (start == 0 || start == text.size || start > kLongestPrefix) return false;
  const bool is_apart =
      !is_letter(text[start - 1]) && text[start - 1] != '_' && text[start - 1] != '-';
  ByteView number = text.slice(start, text.size);
  if (number[number.size - 1] == text[start - 1] && is_apart) --number.size;
  return is_amount(number) && (is_apart || skip_digits(number, 0) < number.size);
}

bool is_hexadecimal_id(ByteView text) {
  const auto fits = [](u8 byte) { return std::isxdigit(byte) != 0 || byte == '-'; };
  return text.size >= 6 && std::all_of(text.data, text.data + text.size, fits) &&
         std::any_of(text.data, text.data + text.size, is_letter);
}

/// The digits that it starts with, after any sign or currency, if few letters follow: "12 kg",
/// "$1.2M" or "3 févr. 2024". Otherwise 0.
u32 leading_digits(ByteView text) {
  constexpr u32 kMaxLetters = 9;
  if (is_hexadecimal_id(text)) return 0;
  TextReader in{text};
  in.take_one_of("- + ( <= >= < > ~ ");
  if (!is_digit(in.peek())) take_any_unit(in);
  in.take_spaces();
  return std::count_if(text.data + in.at, text.data + text.size, is_letter) <= kMaxLetters
             ? in.digits_ahead()
             : 0;
}

/// Values such as 2024-Q1 and 555-0100 are in order as text.
bool have_one_shape(std::span<const CellCursor> values) {
  const ByteView first = values.front().raw();
  const auto shape = [](u8 byte) { return is_digit(byte) ? u8{'0'} : byte; };
  return leading_digits(first) >= 3 && std::ranges::all_of(values, [&](const CellCursor& value) {
           const ByteView text = value.raw();
           return std::ranges::equal(Bytes(first.data, first.size), Bytes(text.data, text.size), {},
                                     shape, shape);
         });
}

}  // namespace

bool is_amount(ByteView text) {
  return CellNumberReader(text, '.', kAnyUnit).read().is_valid ||
         CellNumberReader(text, ',', kAnyUnit).read().is_valid;
}

std::optional<std::string> remark_on_lookalikes(std::span<const CellCursor> values) {
  const auto example_of = [&](const auto& looks_so) -> std::optional<std::string> {
    const auto fits = [&](const CellCursor& value) { return looks_so(value.raw()); };
    if (2 * std::ranges::count_if(values, fits) <= std::ssize(values)) return std::nullopt;
    return shown(*std::ranges::find_if(values, fits));
  };
  if (const auto example = example_of(is_address))
    return "has addresses such as " + *example +
           ", and is sorted as text; the type ip sorts them by value";
  const auto has_sign = [](const CellCursor& value) {
    return is_amount(value.raw()) &&
           std::none_of(value.raw().data, value.raw().data + value.raw().size, is_letter);
  };
  std::optional<std::string> amount = example_of(is_amount);
  if (!amount && std::ranges::count_if(values, has_sign) > 1)
    amount = shown(*std::ranges::find_if(values, has_sign));
  if (amount)
    return "has amounts such as " + *amount +
           " in more than one unit, and is sorted as text; convert them to one, or give the type "
           "text";
  if (have_one_shape(values)) return std::nullopt;
  const auto example = example_of([](ByteView text) {
    return text.size <= kLongestValue &&
           (leading_digits(text) > 0 || names_day(text) || has_year_at_an_end(text) ||
            has_number_after_prefix(text));
  });
  if (!example) return std::nullopt;
  return "looks like amounts or dates that cannot be read, such as " + *example +
         ", and is sorted as text; give the type natural or text, or for dates " +
         mention(Setting::kDateFormat);
}

}  // namespace gpusort
