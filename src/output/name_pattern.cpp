#include "output/name_pattern.hpp"

#include <glob.h>

#include <algorithm>
#include <memory>

#include "base/errors.hpp"
#include "io/folder.hpp"
#include "keys/ascii.hpp"

namespace gpusort {
namespace {

constexpr std::string_view kBlank = "{}";

void append_encoded(std::string& label, const std::string& value) {
  constexpr std::string_view kHexDigits = "0123456789ABCDEF";
  for (bool is_first = true; const u8 byte : as_bytes(value)) {
    const bool is_letter = to_upper(byte) >= 'A' && to_upper(byte) <= 'Z';
    if (is_letter || is_digit(byte) || byte == '-' || byte == '_' || (byte == '.' && !is_first)) {
      label += static_cast<char>(byte);
    } else {
      label += {'%', kHexDigits[byte >> 4], kHexDigits[byte & 15]};
    }
    is_first = false;
  }
}

}  // namespace

NamePattern::NamePattern(std::string pattern) : pattern_(std::move(pattern)) {
  if (pattern_.find(kBlank) != std::string::npos && !pattern_.ends_with('/')) return;
  throw_invalid_argument("a split output needs the name of a file with {} in it; give " +
                         mention(Setting::kOutput) + " one such as 'out/part-{}.csv'");
}

std::string NamePattern::path_for(const std::string& label) const {
  std::string path = pattern_;
  for (std::size_t at = 0; (at = path.find(kBlank, at)) != std::string::npos; at += label.size()) {
    // There, an empty label could hide the file or lead to another folder. No value gives a lone %.
    const bool is_exposed = at == 0 || path[at - 1] == '/' || path[at - 1] == '.';
    path.replace(at, kBlank.size(), label.empty() && is_exposed ? "%" : label);
  }
  return path;
}

std::string NamePattern::folder() const {
  return folder_of(pattern_.substr(0, pattern_.find(kBlank) + 1));
}

std::string NamePattern::existing_folder() const {
  std::string path = folder();
  while (!status_if_present(path) && path != ".") path = folder_of(path);
  return path;
}

std::vector<std::string> NamePattern::matches() const {
  std::string escaped;
  for (const char character : pattern_) {
    if (std::string_view("*?[\\").find(character) != std::string_view::npos) escaped += '\\';
    escaped += character;
  }
  glob_t found{};
  const std::unique_ptr<glob_t, decltype(&::globfree)> owner(&found, ::globfree);
  const std::string wildcard = NamePattern(escaped).path_for("*");
  // NOLINTNEXTLINE(concurrency-mt-unsafe): only the expansion of "~" is unsafe.
  if (::glob(wildcard.c_str(), GLOB_NOSORT, nullptr, &found) == GLOB_NOSPACE)
    throw std::bad_alloc();
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  std::ranges::sort(paths);
  return paths;
}

std::string label_of_number(u64 number) {
  constexpr std::size_t kDigits = 5;
  const std::string digits = std::to_string(number);
  return std::string(kDigits - std::min(kDigits, digits.size()), '0') + digits;
}

std::string label_of_values(const std::vector<std::string>& values) {
  std::string label;
  for (const std::string& value : values) {
    if (&value != values.data()) label += ',';
    append_encoded(label, value);
  }
  return label;
}

}  // namespace gpusort
