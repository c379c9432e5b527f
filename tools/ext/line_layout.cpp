#include "line_layout.hpp"

#include "values.hpp"

namespace gpusort::cli {
namespace {

/// A key with any letter of its own inherits no global flag. -b goes to both its positions.
LineKey key_of(const Command& command, std::string text) {
  if (text.find_first_of(LineKey::kLetters) != std::string::npos) {
    LineKey key = LineKey::parse(text);
    key.descending = key.descending != command.reverse;
    return key;
  }
  const std::size_t comma = text.find(',');
  if (comma != std::string::npos) text.insert(comma, command.key_letters);
  return LineKey::parse(text + command.key_letters);
}

}  // namespace

bool is_for_lines(const Command& command) {
  return !command.keys.empty() || !command.key_letters.empty() || command.separator ||
         command.zero_terminated || command.count || command.header_lines ||
         !command.header_prefixes.empty();
}

std::vector<LineKey> line_keys(const Command& command) {
  std::vector<LineKey> keys;
  keys.reserve(command.keys.size());
  for (const std::string& text : command.keys) keys.push_back(key_of(command, text));
  if (keys.empty() && !command.key_letters.empty()) keys.push_back(key_of(command, "1"));
  return keys;
}

Layout with_line_flags(Layout layout, const Command& command) {
  layout = layout.count(command.count);
  if (command.header_lines) layout = layout.header_lines(*command.header_lines);
  const bool is_csv =
      command.format == Command::Format::kCsv || !command.by.empty() || command.preset;
  if (command.separator)
    layout = layout.separator(
        is_csv && command.separator == "\\t" ? '\t' : parse_separator(*command.separator));
  for (const std::string& prefix : command.header_prefixes) layout = layout.header_prefix(prefix);
  for (const LineKey& key : line_keys(command)) layout = layout.by(key);
  return layout;
}

}  // namespace gpusort::cli
