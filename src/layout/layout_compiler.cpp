#include "layout/layout_compiler.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "base/machine.hpp"
#include "format/genome/presets.hpp"
#include "gpusort/text.hpp"
#include "keys/date_format.hpp"
#include "run/store/checksum.hpp"

namespace gpusort {

LayoutCompiler::LayoutCompiler(Layout layout)
    : layout_(std::move(layout)),
      format_(&format_of(implied_format(layout_))),
      request_(request_of(layout_)),
      extras_(extras_of(layout_)) {
  extras_.check();
  check_modifiers("");
  if (std::ranges::any_of(request_.header.prefixes, &std::string::empty))
    throw_invalid_argument("a header's prefix cannot be empty, since every line starts so");
  if (layout_.row_group_size_ == 0U)
    throw_invalid_argument(mention(Setting::kRowGroupSize) + " must be 1 or more");
  if (request_.decimal_mark.value_or('.') != '.' && request_.decimal_mark != ',')
    throw_invalid_argument("a decimal mark is a point or a comma");
  for (const char byte : {request_.quote.value_or(0), request_.escape.value_or(0)}) {
    if (is_blank(byte) || byte == '\r')
      throw_invalid_argument("a quote or an escape cannot be a blank or a line end");
  }
  if (format_->schema != nullptr) std::ignore = compile();
}

Layout::Format LayoutCompiler::implied_format(const Layout& layout) {
  const bool is_lines = layout.format_ == Layout::Format::kAuto && layout.terminator_ != '\n';
  return is_lines ? Layout::Format::kLines : layout.format_;
}

FormatRequest LayoutCompiler::request_of(const Layout& layout) {
  const bool is_random =
      layout.shuffle_ || std::ranges::any_of(layout.line_keys_, [](const LineKey& key) {
        return key.order == LineKey::Order::kRandom;
      });
  return {.record_size = layout.record_size_,
          .keys = layout.keys_,
          .line_keys = layout.line_keys_,
          .columns = layout.columns_,
          .separator = layout.separator_,
          .decimal_mark = layout.decimal_mark_,
          .header = {layout.header_bytes_, layout.header_lines_.value_or(0),
                     layout.header_prefixes_, layout.terminator_},
          .states_header_lines = layout.header_lines_.has_value(),
          .random_seed = layout.random_seed_.value_or(is_random ? draw_token() : 0),
          .keeps_ties = layout.stable_ || extras_of(layout).drops_records(),
          .counts = layout.count_,
          .reverses = layout.reverse_,
          .shuffles = layout.shuffle_,
          .quote = layout.quote_,
          .escape = layout.escape_,
          .nulls = layout.nulls_,
          .date_format = layout.date_format_ ? expand_date_format(*layout.date_format_) : "",
          .list = layout.list_,
          .preset = layout.preset_};
}

Extras LayoutCompiler::extras_of(const Layout& layout) {
  const auto has_keys_of = [&](const Layout& other) {
    return layout.record_size_ == other.record_size_ &&
           layout.keys_.front().to_string() == other.keys_.front().to_string();
  };
  return {.named_keys = layout.keys_.size() + layout.line_keys_.size() + layout.columns_.size(),
          .has_inherent_key =
              layout.keys_.size() == 1 && (has_keys_of(Layout::array(layout.keys_.front())) ||
                                           has_keys_of(Layout::sort_benchmark())),
          .has_preset = layout.format_ == Layout::Format::kGenome,
          .reverses = layout.reverse_,
          .is_unique = layout.unique_,
          .counts = layout.count_,
          .group_keys = layout.group_keys_,
          .per_group = layout.per_group_,
          .keeps_last = layout.keep_last_,
          .shuffles = layout.shuffle_,
          .argsorts = layout.argsort_,
          .split = {layout.split_rows_, layout.split_size_, layout.split_groups_,
                    layout.group_keys_.has_value()}};
}

unsigned LayoutCompiler::modifiers() const {
  const auto bit = [](bool is_given, unsigned modifier) { return is_given ? modifier : 0; };
  return bit(!layout_.keys_.empty(), Modifier::kOffsetKey) |
         bit(!layout_.columns_.empty(), Modifier::kColumn) |
         bit(layout_.decimal_mark_.has_value(), Modifier::kDecimalMark) |
         bit(layout_.header_bytes_ > 0, Modifier::kHeaderBytes) |
         bit(!layout_.line_keys_.empty(), Modifier::kLineKey) |
         bit(layout_.quote_ || layout_.escape_ || !layout_.nulls_.empty() || layout_.date_format_,
             Modifier::kCells) |
         bit(!layout_.list_.empty(), Modifier::kList) | bit(layout_.count_, Modifier::kCount) |
         bit(layout_.row_group_size_.has_value(), Modifier::kRowGroups) |
         bit(layout_.terminator_ != '\n', Modifier::kTerminator) |
         bit(layout_.separator_ || layout_.header_lines_ || !layout_.header_prefixes_.empty(),
             Modifier::kFields);
}

void LayoutCompiler::check_modifiers(const std::string& remedy) const {
  const unsigned forbidden = modifiers() & ~format_->modifiers;
  if (forbidden == 0) return;
  const auto forbid = [&](unsigned modifier, const std::string& what) {
    if ((forbidden & modifier) != 0)
      throw_invalid_argument(what + " cannot be used with " + format_->name + remedy);
  };
  forbid(Modifier::kOffsetKey, "a key at a byte offset");
  forbid(Modifier::kColumn, "a column");
  forbid(Modifier::kDecimalMark, mention(Setting::kDecimalMark));
  forbid(Modifier::kHeaderBytes, mention(Setting::kHeaderBytes));
  forbid(Modifier::kLineKey, "a key for the fields of lines, such as " +
                                 mention(Setting::kLineKey) + " or " +
                                 mention(Setting::kLineKey, "n") + ',');
  forbid(Modifier::kCells, mention(Setting::kQuote) + ", " + mention(Setting::kEscape) + ", " +
                               mention(Setting::kNull) + " and " + mention(Setting::kDateFormat));
  forbid(Modifier::kList, mention(Setting::kList));
  forbid(Modifier::kRowGroups, mention(Setting::kRowGroupSize));
  forbid(Modifier::kCount, mention(Setting::kCount));
  forbid(Modifier::kTerminator, "a terminator");
  forbid(Modifier::kFields, "a separator or a header of lines");
}

void LayoutCompiler::settle_by_modifiers() {
  if (const Format* format = format_implied_by(modifiers())) return settle(*format);
  if (is_verbatim()) settle(format_of(Layout::Format::kLines));
}

void LayoutCompiler::settle(const Format& format) {
  format_ = &format;
  if (format.id == Layout::Format::kFixed) {
    const Layout found = Layout::sort_benchmark();
    request_.record_size = found.record_size_;
    if (request_.keys.empty() && !request_.shuffles) request_.keys = found.keys_;
  }
  check_modifiers("; " + mention(Setting::kFormat) + " says what the input is");
}

Compression LayoutCompiler::input_compression() const {
  return layout_.input_compression_ == Compression::kAuto && is_verbatim()
             ? Compression::kNone
             : layout_.input_compression_;
}

bool LayoutCompiler::compresses_by_name(const Layout& layout) {
  return layout.output_compression_ == Compression::kAuto && !layout.verbatim_;
}

std::optional<Compressing> LayoutCompiler::output_compression(std::string_view path) const {
  if (format_->is_table && !extras_.argsorts) return std::nullopt;
  const Codec* codec =
      compresses_by_name(layout_) ? codec_with_suffix(path) : codec_of(layout_.output_compression_);
  if (codec == nullptr) return std::nullopt;
  return Compressing(*codec, layout_.compression_level_);
}

std::pair<const char*, int> LayoutCompiler::page_compression(std::string_view path) const {
  const Compression chosen = layout_.output_compression_;
  const std::string remedy =
      "; zstd, gzip or lz4 can compress its pages, through " + mention(Setting::kOutputCompression);
  if (compresses_by_name(layout_) && codec_with_suffix(path) != nullptr)
    throw_invalid_argument(printable(path) + ": a table is not compressed as a whole" + remedy);
  if (chosen == Compression::kXz || chosen == Compression::kBzip2)
    throw_invalid_argument(std::string("a table cannot have ") + codec_of(chosen)->name + remedy);
  if (const Codec* codec = codec_of(chosen)) {
    constexpr int kMostOfZlib = 9;
    const int level =
        layout_.compression_level_ != 0 ? Compressing(*codec, layout_.compression_level_).level : 0;
    return {codec->name, chosen == Compression::kGzip ? std::min(level, kMostOfZlib) : level};
  }
  if (layout_.compression_level_ != 0)
    throw_invalid_argument(mention(Setting::kCompressionLevel) + " of a table needs " +
                           mention(Setting::kOutputCompression));
  return {chosen == Compression::kNone ? "none" : nullptr, 0};
}

Schema LayoutCompiler::compile(const Preamble* preamble) const {
  expect(format_->schema != nullptr || preamble != nullptr, "an input has settled the schema");
  Schema schema = format_->schema != nullptr ? format_->schema(request_) : preamble->schema();
  schema.format_id = format_->id;
  for (KeyPart& part : schema.parts) part.descending = part.descending != layout_.reverse_;
  schema.slice.descending = schema.slice.size > 0 && schema.slice.descending != layout_.reverse_;
  if (schema.parts.size() > kMaxKeys) {
    throw_invalid_argument("a layout may have " + std::to_string(kMaxKeys) +
                           " keys at most; choose some with " + mention(Setting::kKey));
  }
  schema.syntax.random_seed = request_.random_seed;
  extras_.apply_to(schema);
  schema.limit = layout_.limit_.value_or(kUnlimited);
  return schema;
}

std::string LayoutCompiler::spell(const Layout& layout) {
  std::string text;
  const auto add = [&](const char* name, const std::string& value) {
    text += name + ('=' + std::to_string(value.size())) + ':' + value + ' ';
  };
  const auto add_number = [&](const char* name, u64 value) {
    if (value != 0) add(name, std::to_string(value));
  };
  const auto add_given = [&](const char* name, const auto& value) {
    if (value) add(name, std::to_string(static_cast<u64>(*value)));
  };
  add_number("format", static_cast<u64>(implied_format(layout)));
  add_number("size", layout.record_size_);
  add_number("terminator", static_cast<u8>(layout.terminator_));
  for (const Key& key : layout.keys_) add("key", key.to_string());
  for (const LineKey& key : layout.line_keys_) add("field", key.to_string());
  for (const Column& column : layout.columns_) add("column", column.to_string());
  for (const std::string& prefix : layout.header_prefixes_) add("prefix", prefix);
  if (layout.separator_) add("separator", std::string(1, *layout.separator_));
  if (layout.decimal_mark_) add("decimal", std::string(1, *layout.decimal_mark_));
  if (layout.quote_) add("quote", std::string(1, *layout.quote_));
  if (layout.escape_) add("escape", std::string(1, *layout.escape_));
  for (const std::string& null : layout.nulls_) add("null", null);
  if (layout.date_format_) add("dates", *layout.date_format_);
  std::string list;
  for (const std::string& value : layout.list_) list += std::to_string(value.size()) + ':' + value;
  if (!list.empty()) add("list", std::to_string(checksum(as_bytes(list))));
  add_number("preset", static_cast<u64>(layout.preset_));
  add_given("seed", layout.random_seed_);
  add_given("limit", layout.limit_);
  add_given("header", layout.header_lines_);
  add_given("group-keys", layout.group_keys_);
  add_given("per-group", layout.per_group_);
  add_given("split-rows", layout.split_rows_);
  add_given("split-size", layout.split_size_);
  add_given("row-group-size", layout.row_group_size_);
  add_number("header-bytes", layout.header_bytes_);
  add_number("input", static_cast<u64>(layout.input_compression_));
  add_number("output", static_cast<u64>(layout.output_compression_));
  for (const auto& [name, is_on] : {std::pair{"stable", layout.stable_},
                                    {"reverse", layout.reverse_},
                                    {"unique", layout.unique_},
                                    {"count", layout.count_},
                                    {"verbatim", layout.verbatim_},
                                    {"keep-last", layout.keep_last_},
                                    {"shuffle", layout.shuffle_},
                                    {"argsort", layout.argsort_},
                                    {"split-groups", layout.split_groups_}}) {
    add_number(name, is_on ? 1 : 0);
  }
  return text;
}

std::string LayoutCompiler::describe() const {
  std::string text = request_.record_size > 0
                         ? std::to_string(request_.record_size) + "-byte records"
                     : format_->id == Layout::Format::kGenome ? preset_of(request_.preset).name
                                                              : format_->name;
  const char* joint = " by ";
  for (const Key& key : request_.keys) text += std::exchange(joint, ", ") + key.to_string();
  for (const Column& column : layout_.columns_)
    text += std::exchange(joint, ", ") + printable(column.to_string());
  for (const LineKey& key : layout_.line_keys_) {
    // Show each key's effective direction. Reversing the layout inverts its keys too, which a user
    // who wrote -r does not expect to read.
    LineKey shown = key;
    shown.descending = key.descending != layout_.reverse_;
    text += std::exchange(joint, " ") + ("-k" + shown.to_string());
  }
  if (layout_.reverse_) text += layout_.line_keys_.empty() ? ", reversed" : ", ties reversed";
  if (layout_.count_ || layout_.unique_) text += layout_.count_ ? ", counted" : ", unique";
  if (layout_.per_group_) text += ", " + std::to_string(*layout_.per_group_) + " of each group";
  if (layout_.keep_last_) text += ", from its end";
  if (layout_.group_keys_)
    text += ", grouped by " + std::to_string(*layout_.group_keys_) + " of the keys";
  if (layout_.shuffle_) text += ", shuffled";
  if (layout_.limit_) text += ", the first " + std::to_string(*layout_.limit_);
  if (layout_.argsort_) text += ", as their numbers";
  if (extras_.split.splits()) text += ", in several files";
  return text;
}

}  // namespace gpusort
