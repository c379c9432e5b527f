// The input is a command line, with one argument on each line. A NUL, which no argument can hold,
// stands for a newline within one.
#include <string>

#include "ext/arguments.hpp"
#include "ext/parser.hpp"
#include "ext/side_files.hpp"
#include "fuzz.hpp"

namespace gpusort {

// These replace the only functions by which a command line reads a file or standard input.
std::vector<std::string> cli::read_file_list(const std::string& /*path*/) { std::abort(); }
std::vector<std::string> cli::read_first_column(const std::string& /*path*/) { std::abort(); }
std::uint64_t cli::read_seed(const std::string& /*path*/) { std::abort(); }

namespace {

std::vector<std::string> arguments_of(std::string_view input) {
  std::vector<std::string> arguments;
  while (!input.empty()) {
    std::ranges::replace(arguments.emplace_back(fuzz::take_until(input, "\n")), '\0', '\n');
  }
  return arguments;
}

/// However the flag is abbreviated.
bool names_side_file(const std::vector<std::string>& arguments) {
  return std::ranges::any_of(cli::normalise(arguments).flags, [](const std::string& argument) {
    return argument.starts_with("--files0-from") || argument.starts_with("--random-source") ||
           argument.starts_with("--list") || argument.starts_with("--genome");
  });
}

}  // namespace

void fuzz::test(std::string_view input) {
  const std::vector<std::string> arguments = arguments_of(input);
  accepts([&] {
    if (names_side_file(arguments)) return;
    cli::Command command = cli::parse_command(arguments);
    cli::settle_inputs(command);
    if (command.is_query()) return;
    require(!command.files.empty(), "a sort has an input");
    static_cast<void>(command.layout());
  });
}

}  // namespace gpusort
