#include "command.hpp"

#include "line_layout.hpp"
#include "side_files.hpp"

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

Layout bare_layout(const Command& command) {
  using Format = Command::Format;
  if (command.preset &&
      (command.record_size || command.array_type || command.format != Format::kAuto))
    refuse(
        "--preset says what the records are, and does not go with --format, --record-size or "
        "--type");
  if (command.record_size || command.array_type || command.format == Format::kFixed) {
    if (is_for_lines(command) ||
        (command.format != Format::kAuto && command.format != Format::kFixed)) {
      refuse(
          "--record-size and --type do not go with another --format, or with flags for lines, such "
          "as -k, -n or --count");
    }
    return fixed_layout(command);
  }
  if (command.zero_terminated && command.format != Format::kAuto &&
      command.format != Format::kLines) {
    refuse("-z is for lines, and does not go with another --format");
  }
  Layout layout = command.preset                     ? Layout::preset(*command.preset)
                  : command.format == Format::kLines ? Layout::lines()
                  : command.format == Format::kCsv   ? Layout::csv()
                  : command.format == Format::kNpy   ? Layout::npy()
                                                     : Layout::automatic();
  if (command.zero_terminated) layout = layout.terminator('\0');
  for (const std::string& column : command.by) layout = layout.by(Column::parse(column));
  return with_line_flags(layout, command);
}

}  // namespace

Layout Command::layout() const {
  Layout layout = bare_layout(*this)
                      .reverse(reverse)
                      .unique(unique)
                      .stable(stable)
                      .header_bytes(header_bytes)
                      .verbatim(verbatim)
                      .input_compression(input_compression)
                      .output_compression(output_compression)
                      .compression_level(compression_level);
  if (decimal_mark) layout = layout.decimal_mark(*decimal_mark);
  if (quote) layout = layout.quote(*quote);
  if (escape) layout = layout.escape(*escape);
  for (const std::string& text : nulls) layout = layout.null(text);
  if (date_format) layout = layout.date_format(*date_format);
  if (list_file) layout = layout.list(read_first_column(*list_file));
  return limit ? layout.limit(*limit) : layout;
}

void refuse(const std::string& message) { throw Error(ErrorCode::kInvalidArgument, message); }

}  // namespace gpusort::cli
