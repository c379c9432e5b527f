#include "values.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <string>

#include "command.hpp"

namespace gpusort::cli {

namespace {

/// Drops leading blanks and a '+', since GNU sort reads its numbers as `strtoul` does.
std::string_view without_sign(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  if (text.starts_with('+')) text.remove_prefix(1);
  return text;
}

}  // namespace

std::uint64_t parse_count(std::string_view text, std::uint64_t least) {
  const std::string_view digits = without_sign(text);
  std::uint64_t count = 0;
  const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
  if (failure != std::errc{} || end != digits.data() + digits.size() || count < least) {
    refuse("'" + printable(text) + "' is not a whole number" +
           (least > 0 ? " from " + std::to_string(least) + " up" : ""));
  }
  return count;
}

std::uint64_t parse_memory(std::string_view text) {
  if (text.find_first_of("bkKmMgGtTPE") == 0 && text.size() == 1) {
    return parse_size('1' + std::string(text));
  }
  if (!text.ends_with('%')) return parse_size(without_sign(text), 1024);
  const std::uint64_t percent = parse_count(text.substr(0, text.size() - 1));
  const std::uint64_t machine = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  return machine / 100 * std::min<std::uint64_t>(percent, 100);
}

std::vector<int> parse_devices(std::string_view text) {
  std::vector<int> devices;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(',', begin), text.size());
    const std::uint64_t number = parse_count(text.substr(begin, end - begin));
    devices.push_back(
        static_cast<int>(std::min<std::uint64_t>(number, std::numeric_limits<int>::max())));
    begin = end + 1;
  }
  return devices;
}

ClusterSort::Part parse_part(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos)
    refuse("'" + printable(text) + "' is not a part; write one like 0/8");
  return {parse_count(text.substr(0, slash)), parse_count(text.substr(slash + 1))};
}

char parse_byte_or_none(std::string_view text) {
  if (text == "none" || text.empty()) return '\0';
  if (text.size() != 1) refuse("'" + printable(text) + "' is neither one byte nor none");
  return text.front();
}

char parse_separator(std::string_view text) {
  if (text == "\\0") return '\0';
  if (text.size() == 1) return text.front();
  refuse("the separator '" + printable(text) + "' is not one byte" +
         (text == "\\t" ? "; for a tab, write $'\\t'" : ""));
}

}  // namespace gpusort::cli
