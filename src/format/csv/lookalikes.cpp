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

constexpr u32 kLongestValue = 48;

bool is_address(ByteView text) { return read_cell_address(text).is_valid; }

bool is_amount(ByteView text) {
  return CellNumberReader(text, '.', kAnyUnit).read().is_valid ||
         CellNumberReader(text, ',', kAnyUnit).read().is_valid;
}

/// Whether it has a digit, and a word that is a month's name.
bool names_month(ByteView text) {
  if (text.size > kLongestValue || std::none_of(text.data, text.data + text.size, is_digit))
    return false;
  for (u32 at = 0; at < text.size; ++at) {
    TextReader word{text, at};
    if ((at == 0 || !is_letter(text[at - 1])) && take_month_name(word) != 0 &&
        !is_letter(word.peek()))
      return true;
  }
  return false;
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
  if (text.size > kLongestValue || is_hexadecimal_id(text)) return 0;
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

std::optional<std::string> remark_on_lookalikes(std::span<const CellCursor> values) {
  const auto example_of = [&](const auto& looks_so) -> std::optional<std::string> {
    const auto fits = [&](const CellCursor& value) { return looks_so(value.raw()); };
    if (2 * std::ranges::count_if(values, fits) <= std::ssize(values)) return std::nullopt;
    return shown(*std::ranges::find_if(values, fits));
  };
  if (const auto example = example_of(is_address))
    return "has addresses such as " + *example +
           ", and is sorted as text; the type ip sorts them by value";
  if (const auto example = example_of(is_amount))
    return "has amounts such as " + *example +
           " in more than one unit, and is sorted as text; convert them to one";
  if (have_one_shape(values)) return std::nullopt;
  const auto example =
      example_of([](ByteView text) { return leading_digits(text) > 0 || names_month(text); });
  if (!example) return std::nullopt;
  return "looks like amounts or dates that cannot be read, such as " + *example +
         ", and is sorted as text; give " + mention(Setting::kDateFormat) +
         ", or the type natural or text";
}

}  // namespace gpusort
