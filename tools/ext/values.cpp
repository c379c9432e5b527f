#include "values.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <string>

#include "command.hpp"

namespace gpusort::cli {

std::uint64_t parse_count(std::string_view text, std::uint64_t least) {
  std::uint64_t count = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (failure != std::errc{} || end != text.data() + text.size() || count < least) {
    refuse("'" + printable(text) + "' is not a whole number" +
           (least > 0 ? " from " + std::to_string(least) + " up" : ""));
  }
  return count;
}

std::uint64_t parse_memory(std::string_view text) {
  if (!text.ends_with('%')) return parse_size(text, 1024);
  const std::uint64_t percent = parse_count(text.substr(0, text.size() - 1));
  const std::uint64_t machine = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  return machine / 100 * std::min<std::uint64_t>(percent, 100);
}

}  // namespace gpusort::cli
