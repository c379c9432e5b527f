#include "command.hpp"

#include "line_layout.hpp"

namespace gpusort::cli {
namespace {

Layout fixed_layout(const Command& command) {
  if (command.array_type &&
      command.record_size.value_or(command.array_type->size()) != command.array_type->size()) {
    refuse("--type makes each value a record; for a key in a larger record, use --by 0:TYPE");
  }
  if (command.array_type && command.by.empty()) return Layout::array(*command.array_type);
  if (!command.array_type && !command.record_size && command.by.empty()) {
    return Layout::sort_benchmark();
  }
  if (!command.array_type && !command.record_size) refuse("--by needs --record-size");
  Layout layout = Layout::fixed(command.array_type ? command.array_type->size()
                                                   : command.record_size.value_or(0));
  for (const std::string& key : command.by) layout = layout.by(Key::parse(key));
  return layout;
}

Layout layout_of_format(const Command& command) {
  const bool fixed = command.record_size || command.array_type || !command.by.empty() ||
                     command.format == Command::Format::kFixed;
  const bool lines = is_for_lines(command) || command.format == Command::Format::kLines;
  if (fixed && lines) {
    refuse(
        "--record-size, --type and --by do not go with flags for lines, such as -k, -n or --count");
  }
  if (fixed) return fixed_layout(command);
  return lines || command.stands_in_for_sort ? line_layout(command) : Layout::automatic();
}

}  // namespace

Layout Command::layout() const {
  const Layout layout =
      layout_of_format(*this).reverse(reverse).unique(unique).stable(stable).header_bytes(
          header_bytes);
  return limit ? layout.limit(*limit) : layout;
}

void refuse(const std::string& message) { throw Error(ErrorCode::kInvalidArgument, message); }

}  // namespace gpusort::cli
