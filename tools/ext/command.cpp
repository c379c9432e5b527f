#include "command.hpp"

#include <algorithm>
#include <filesystem>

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
  Layout layout = command.preset                         ? Layout::preset(*command.preset)
                  : command.format == Format::kLines     ? Layout::lines()
                  : command.format == Format::kCsv       ? Layout::csv()
                  : command.format == Format::kJsonLines ? Layout::json_lines()
                  : command.format == Format::kKeyValue  ? Layout::key_value()
                  : command.format == Format::kArrow     ? Layout::arrow()
                  : command.format == Format::kNpy       ? Layout::npy()
                                                         : Layout::automatic();
  if (command.zero_terminated) layout = layout.terminator('\0');
  for (const std::string& column : command.by) layout = layout.by(Column::parse(column));
  return with_line_flags(layout, command);
}

std::optional<std::uint64_t> seed_of(const Command& command) {
  const bool is_random =
      command.shuffle || std::ranges::any_of(line_keys(command), [](const LineKey& key) {
        return key.order == LineKey::Order::kRandom;
      });
  if (command.seed && !is_random) refuse("--seed needs --shuffle or -R");
  if (command.seed && command.random_source)
    refuse("--seed and --random-source do not go together");
  if (!is_random || !command.random_source) return command.seed;
  const std::uint64_t seed = read_seed(*command.random_source);
  // A device such as /dev/urandom would give each task a different seed. In that case return none,
  // so that the first task draws one for all.
  std::error_code failure;
  const bool varies = command.is_step() &&
                      std::filesystem::is_character_file(*command.random_source, failure) &&
                      read_seed(*command.random_source) != seed;
  return varies ? std::nullopt : std::optional(seed);
}

Layout with_extras(Layout layout, const Command& command) {
  if (command.group_keys) layout = layout.group_keys(*command.group_keys);
  if (command.per_group) layout = layout.per_group(*command.per_group);
  if (command.split_rows) layout = layout.split_rows(*command.split_rows);
  if (command.split_size) layout = layout.split_size(*command.split_size);
  if (const std::optional<std::uint64_t> seed = seed_of(command))
    layout = layout.random_seed(*seed);
  return layout.keep_last(command.keeps_last)
      .shuffle(command.shuffle)
      .argsort(command.argsort)
      .split_groups(command.split_groups);
}

}  // namespace

Layout Command::layout() const {
  Layout layout = with_extras(bare_layout(*this), *this)
                      .reverse(reverse)
                      .unique(unique)
                      .stable(stable)
                      .header_bytes(header_bytes)
                      .verbatim(verbatim)
                      .input_compression(input_compression)
                      .output_compression(output_compression)
                      .compression_level(compression_level);
  if (row_group_size) layout = layout.row_group_size(*row_group_size);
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
