#include "parser.hpp"

#include <boost/program_options.hpp>

#include "arguments.hpp"
#include "flags.hpp"
#include "side_files.hpp"

namespace gpusort::cli {
namespace {

namespace po = boost::program_options;

std::vector<po::option> parse_with_boost(const std::vector<std::string>& arguments) {
  po::options_description description;
  for (const Flag* flag : all_flags()) {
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
    refuse(printable(failure.what()) + "; see --help=all");
  }
}

/// Returns the choice that `value` abbreviates, or `value` itself for a flag without choices.
std::string whole_choice(const Flag& flag, const std::string& value) {
  if (flag.choices().empty() || (value.empty() && !flag.needs_value())) return value;
  return std::string(flag.choice_named(value));
}

}  // namespace

Command parse_command(std::span<const std::string> arguments) {
  Command command;
  auto [flags, files] = normalise(arguments);
  command.files = std::move(files);
  for (const po::option& option : parse_with_boost(flags)) {
    const Flag& flag = flag_named(option.string_key);
    try {
      flag.apply(command,
                 flag.takes_value() ? whole_choice(flag, option.value.front().substr(1)) : "");
    } catch (const Error& failure) {
      refuse("--" + std::string(flag.name) + ": " + failure.what());
    }
    command.has_own_flags = command.has_own_flags || (!flag.is_gnu && flag.letter == 0);
    if (command.is_query()) break;
  }
  return command;
}

void settle_inputs(Command& command) {
  if (command.is_query()) return;
  if (command.file_list) {
    if (!command.files.empty()) refuse("--files0-from names all the files, so give no others");
    command.files = read_file_list(*command.file_list);
  }
  if (command.files.empty()) command.files.emplace_back("-");
}

}  // namespace gpusort::cli
