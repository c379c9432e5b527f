#include "keys/date_format.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "base/mention.hpp"
#include "gpusort/text.hpp"

namespace gpusort {
namespace {

constexpr std::string_view kPlainLetters = "YCymbdjUVWauHIpMSfsz%";

/// What the other letters stand for in the C locale.
constexpr std::pair<char, std::string_view> kShorthands[] = {
    {'A', "%a"},          {'B', "%b"},
    {'h', "%b"},          {'e', "%d"},
    {'G', "%Y"},          {'g', "%y"},
    {'k', "%H"},          {'l', "%I"},
    {'P', "%p"},          {'N', "%f"},
    {'w', "%u"},          {'Z', "%z"},
    {'n', " "},           {'t', " "},
    {'D', "%m/%d/%y"},    {'x', "%m/%d/%y"},
    {'F', "%Y-%m-%d"},    {'R', "%H:%M"},
    {'T', "%H:%M:%S"},    {'X', "%H:%M:%S"},
    {'r', "%I:%M:%S %p"}, {'c', "%a %b %d %H:%M:%S %Y"}};

}  // namespace

std::string expand_date_format(std::string_view format) {
  const auto refuse = [&](const std::string& fault) {
    throw_invalid_argument(mention(Setting::kDateFormat) + " '" + printable(format) + "' " + fault +
                           "; write it in the letters of strptime, such as %d/%m/%Y");
  };
  if (format.find('%') == std::string_view::npos) refuse("has no %");
  std::string expanded;
  for (std::size_t at = 0; at < format.size(); ++at) {
    if (format[at] != '%') {
      expanded += format[at];
      continue;
    }
    at = format.find_first_not_of("-_0^#:EO", at + 1);
    if (at == std::string_view::npos) refuse("ends in a %");
    const char letter = format[at];
    const auto* shorthand =
        std::ranges::find(kShorthands, letter, [](const auto& it) { return it.first; });
    if (shorthand != std::end(kShorthands)) {
      expanded += shorthand->second;
    } else if (kPlainLetters.find(letter) != std::string_view::npos) {
      expanded += {'%', letter};
    } else {
      refuse("has the unknown letter " + printable({&letter, 1}));
    }
  }
  return expanded;
}

}  // namespace gpusort
