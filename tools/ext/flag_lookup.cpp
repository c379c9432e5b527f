#include <algorithm>

#include "flags.hpp"

namespace gpusort::cli {

std::vector<std::string_view> Flag::choices() const {
  std::vector<std::string_view> words;
  if (value.find('|') == std::string_view::npos) return words;
  std::string_view rest = needs_value() ? value : value.substr(1, value.size() - 2);
  while (!rest.empty()) {
    words.push_back(rest.substr(0, rest.find('|')));
    rest.remove_prefix(std::min(rest.size(), words.back().size() + 1));
  }
  return words;
}

std::vector<const Flag*> all_flags() {
  std::vector<const Flag*> flags;
  for (const FlagGroup& group : flag_groups()) {
    for (const Flag& flag : group.flags) flags.push_back(&flag);
  }
  return flags;
}

const Flag& flag_named(std::string_view name) {
  std::vector<const Flag*> found = all_flags();
  std::erase_if(found, [&](const Flag* flag) { return !flag->name.starts_with(name); });
  if (const auto exact = std::ranges::find(found, name, &Flag::name); exact != found.end()) {
    return **exact;
  }
  if (std::ranges::any_of(found, &Flag::is_gnu)) {
    std::erase_if(found, [](const Flag* flag) { return !flag->is_gnu; });
  }
  if (found.size() == 1) return *found.front();
  if (found.empty() || name.empty()) {
    refuse("unknown option '--" + printable(name) + "'; see --help");
  }
  std::string message = "option '--" + printable(name) + "' is ambiguous; write";
  for (const Flag* flag : found) {
    message += (flag == found[0] ? " --" : " or --") + std::string(flag->name);
  }
  refuse(message);
}

const Flag& flag_lettered(char letter) {
  for (const Flag* flag : all_flags()) {
    if (flag->letter == letter) return *flag;
  }
  refuse("unknown option '-" + printable({&letter, 1}) + "'; see --help");
}

}  // namespace gpusort::cli
