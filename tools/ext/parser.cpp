#include "parser.hpp"

#include <boost/program_options.hpp>
#include <optional>

#include "flags.hpp"

namespace gpusort::cli {
namespace {

namespace po = boost::program_options;

/// Stands before each value that Boost sees, since it takes an empty one for a missing one.
constexpr char kValueMark = ':';

template <class Predicate>
std::vector<const Flag*> flags_where(const Predicate& matches) {
  std::vector<const Flag*> found;
  for (const FlagGroup& group : flag_groups()) {
    for (const Flag& flag : group.flags) {
      if (matches(flag)) found.push_back(&flag);
    }
  }
  return found;
}

const Flag& flag_named(std::string_view name) {
  auto found = flags_where([&](const Flag& flag) { return flag.name == name; });
  if (found.empty())
    found = flags_where([&](const Flag& flag) { return flag.name.starts_with(name); });
  if (found.size() == 1) return *found.front();
  if (found.empty() || name.empty())
    refuse("unknown option '--" + printable(name) + "'; see --help");
  std::string message = "option '--" + printable(name) + "' is ambiguous; write";
  for (const Flag* flag : found)
    message += (flag == found[0] ? " --" : " or --") + std::string(flag->name);
  refuse(message);
}

const Flag& flag_lettered(char letter) {
  const auto found = flags_where([&](const Flag& flag) { return flag.letter == letter; });
  if (found.empty()) refuse("unknown option '-" + printable({&letter, 1}) + "'; see --help");
  return *found.front();
}

/// Rewrites arguments as `--name` and `--name=value` in full, then `--` and the files. Boost would
/// otherwise misread what `getopt` allows, such as `-cu`, `-o -r` and `--check FILE`.
class Normaliser {
 public:
  explicit Normaliser(std::span<const std::string> arguments) : rest_(arguments) {}

  std::vector<std::string> run() && {
    std::vector<std::string> files = {"--"};
    for (bool only_files = false; !rest_.empty();) {
      const std::string_view argument = take();
      if (only_files || argument.size() < 2 || argument[0] != '-') {
        files.emplace_back(argument);
      } else if (argument == "--") {
        only_files = true;
      } else if (argument[1] == '-') {
        add_long(argument.substr(2));
      } else {
        add_bundle(argument.substr(1));
      }
    }
    flags_.insert(flags_.end(), files.begin(), files.end());
    return std::move(flags_);
  }

 private:
  std::string_view take() {
    const std::string_view argument = rest_.front();
    rest_ = rest_.subspan(1);
    return argument;
  }

  void add_long(std::string_view text) {
    const std::size_t equals = text.find('=');
    const Flag& flag = flag_named(text.substr(0, equals));
    if (equals == std::string_view::npos) return add(flag, std::nullopt);
    add(flag, text.substr(equals + 1));
  }

  void add_bundle(std::string_view letters) {
    while (!letters.empty()) {
      const Flag& flag = flag_lettered(letters.front());
      letters.remove_prefix(1);
      if (flag.needs_value() && !letters.empty()) return add(flag, letters);
      add(flag, std::nullopt);
    }
  }

  void add(const Flag& flag, std::optional<std::string_view> value) {
    if (!value && flag.needs_value()) {
      if (rest_.empty())
        refuse("option '--" + std::string(flag.name) + "' needs a value; see --help");
      value = take();
    }
    if (!value && flag.takes_value()) value = "";
    flags_.push_back("--" + std::string(flag.name));
    if (value) flags_.back().append({'=', kValueMark}).append(*value);
  }

  std::span<const std::string> rest_;
  std::vector<std::string> flags_;
};

std::vector<po::option> parse_with_boost(const std::vector<std::string>& arguments) {
  po::options_description description;
  for (const Flag* flag : flags_where([](const Flag&) { return true; })) {
    const std::string name(flag->name);
    if (flag->takes_value()) {
      description.add_options()(name.c_str(), po::value<std::string>());
    } else {
      description.add_options()(name.c_str(), "");
    }
  }
  try {
    return po::command_line_parser(arguments).options(description).run().options;
  } catch (const po::error& failure) {
    refuse(printable(failure.what()) + "; see --help");
  }
}

/// Returns the choice that `value` abbreviates, or `value` itself for a flag without choices.
std::string whole_choice(const Flag& flag, const std::string& value) {
  std::vector<std::string_view> choices = flag.choices();
  if (choices.empty() || (value.empty() && !flag.needs_value())) return value;
  std::string allowed;
  for (const std::string_view choice : choices)
    allowed.append(allowed.empty() ? "" : ", ").append(choice);
  std::erase_if(choices, [&](std::string_view choice) { return !choice.starts_with(value); });
  if (choices.size() != 1) refuse("'" + printable(value) + "' is not one of " + allowed);
  return std::string(choices.front());
}

}  // namespace

Command parse_command(std::span<const std::string> arguments) {
  Command command;
  for (const po::option& option : parse_with_boost(Normaliser(arguments).run())) {
    if (option.position_key >= 0) {
      command.inputs.push_back(option.value.front());
      continue;
    }
    const Flag& flag = flag_named(option.string_key);
    try {
      flag.apply(command,
                 flag.takes_value() ? whole_choice(flag, option.value.front().substr(1)) : "");
    } catch (const Error& failure) {
      refuse("--" + std::string(flag.name) + ": " + failure.what());
    }
    if (command.action == Command::Action::kHelp || command.action == Command::Action::kVersion)
      break;
  }
  if (command.inputs.empty()) command.inputs.emplace_back("-");
  return command;
}

}  // namespace gpusort::cli
