#include <algorithm>

#include "flags.hpp"
#include "released_names.hpp"

namespace gpusort::cli {
namespace {

/// The number of the first release that has a flag or a "flag=choice", counted from 1. A name that
/// is in no release comes after all of them.
std::size_t release_of(const std::string& name) {
  const auto has_name = [&](std::string_view names) {
    return (' ' + std::string(names) + ' ').find(' ' + name + ' ') != std::string::npos;
  };
  return 1 + (std::ranges::find_if(kReleasedNames, has_name) - std::begin(kReleasedNames));
}

/// Keeps only the candidates of the lowest rank.
template <class T, class Rank>
void keep_first_rank(std::vector<T>& candidates, Rank rank) {
  if (candidates.empty()) return;
  const std::size_t first = rank(std::ranges::min(candidates, {}, rank));
  std::erase_if(candidates, [&](const T& candidate) { return rank(candidate) != first; });
}

}  // namespace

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

std::string_view Flag::choice_named(std::string_view word) const {
  std::vector<std::string_view> found = choices();
  std::erase_if(found, [&](std::string_view choice) { return !choice.starts_with(word); });
  keep_first_rank(found, [&](std::string_view choice) {
    return choice == word ? 0 : release_of(std::string(name) + '=' + std::string(choice));
  });
  if (found.size() == 1) return found.front();
  std::string allowed;
  for (const std::string_view choice : choices())
    allowed.append(allowed.empty() ? "" : ", ").append(choice);
  refuse("'" + printable(word) + "' is not one of " + allowed);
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
  keep_first_rank(found, [](const Flag* flag) {
    return flag->is_gnu ? 0 : release_of(std::string(flag->name));
  });
  if (found.size() == 1) return *found.front();
  if (found.empty() || name.empty()) {
    refuse("unknown option '--" + printable(name) + "'; see --help=all");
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
  refuse("unknown option '-" + printable({&letter, 1}) + "'; see --help=all");
}

}  // namespace gpusort::cli
