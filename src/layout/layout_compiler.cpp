#include "layout/layout_compiler.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/errors.hpp"
#include "base/machine.hpp"
#include "gpusort/text.hpp"
#include "keys/ascii.hpp"

namespace gpusort {
namespace {

using Format = Layout::Format;

BinaryField::Type type_of(const Key& key) {
  switch (key.kind()) {
    case Key::Kind::kUnsigned: return BinaryField::Type::kUnsigned;
    case Key::Kind::kSigned: return BinaryField::Type::kSigned;
    case Key::Kind::kFloat: return BinaryField::Type::kFloat;
    case Key::Kind::kBytes: break;
  }
  return BinaryField::Type::kBytes;
}

/// Counts from 0 what `position` counts from 1.
TextPlace place_of(const LineKey::Position& position, u64 offset) {
  if (position.field == 0) throw_invalid_argument("the fields of a key count from 1");
  const auto clamped = [](u64 value) {
    return static_cast<u32>(std::min<u64>(value, TextPlace::kFarthest));
  };
  return {clamped(position.field - 1), clamped(offset), position.skip_blanks};
}

TextField field_of(const LineKey& key) {
  const bool takes_any_bytes = key.order == LineKey::Order::kText ||
                               key.order == LineKey::Order::kVersion ||
                               key.order == LineKey::Order::kRandom;
  if (key.keep != LineKey::Keep::kAll && !takes_any_bytes) {
    throw_invalid_argument("the key " + key.to_string() +
                           " cannot ignore bytes in a number or a month");
  }
  return {place_of(key.start, std::max<u64>(key.start.character, 1) - 1),
          key.end ? place_of(*key.end, key.end->character) : TextPlace{TextPlace::kFarthest},
          key.order, key.keep, key.fold_case};
}

}  // namespace

LayoutCompiler::LayoutCompiler(Layout layout)
    : layout_(std::move(layout)), states_format_(!is_automatic() || is_verbatim()) {
  layout_.format_ = implied_format(layout_);
  if (!is_automatic()) check_modifiers();
  const bool shuffles = std::ranges::any_of(
      layout_.line_keys_, [](const LineKey& key) { return key.order == LineKey::Order::kRandom; });
  if (shuffles && !layout_.random_seed_) layout_.random_seed_ = draw_token();
}

Format LayoutCompiler::implied_format(const Layout& layout) {
  return layout.format_ == Format::kAuto && layout.terminator_ != '\n' ? Format::kLines
                                                                       : layout.format_;
}

bool LayoutCompiler::is_for_lines() const {
  return !layout_.line_keys_.empty() || layout_.separator_ || layout_.count_ ||
         layout_.header_lines_ || !layout_.header_prefixes_.empty();
}

void LayoutCompiler::check_modifiers() const {
  const bool is_csv = format() == Format::kCsv;
  const std::string records =
      std::array{"", "fixed-size records", "lines", "CSV", "a NumPy array", "keys and values"}
          [static_cast<int>(format())];
  const auto forbid = [&](bool is_given, const char* what) {
    if (is_given)
      throw_invalid_argument(what + (" cannot be used with " + records) +
                             (is_guessed_ ? "; --format says what the input is" : ""));
  };
  forbid(!layout_.keys_.empty() && format() != Format::kFixed, "a key at a byte offset");
  forbid(!layout_.columns_.empty() && !is_csv && format() != Format::kNpy, "a column");
  forbid(layout_.decimal_mark_ && !is_csv, "--decimal");
  forbid(layout_.header_bytes_ > 0 && (format() == Format::kNpy || format() == Format::kKeyValue),
         "--header-bytes");
  if (format() == Format::kLines) return;
  forbid(!layout_.line_keys_.empty(), "a flag for the fields of lines, such as -k or -n,");
  forbid(layout_.count_, "--count");
  forbid(layout_.terminator_ != '\n', "a terminator");
  forbid(is_for_lines() && !is_csv, "a separator or a header of lines");
}

HeaderRule LayoutCompiler::header_rule() const {
  for (const std::string& prefix : layout_.header_prefixes_) {
    if (prefix.empty())
      throw_invalid_argument("a header's prefix cannot be empty, since every line starts so");
  }
  return {layout_.header_bytes_, format() == Format::kCsv ? 0 : layout_.header_lines_.value_or(0),
          layout_.header_prefixes_, layout_.terminator_};
}

CsvRequest LayoutCompiler::csv_request() const {
  if (layout_.decimal_mark_.value_or('.') != '.' && layout_.decimal_mark_ != ',') {
    throw_invalid_argument("a decimal mark is a point or a comma");
  }
  return {layout_.columns_, layout_.separator_, layout_.decimal_mark_, layout_.header_lines_};
}

Compression LayoutCompiler::input_compression() const {
  return layout_.input_compression_ == Compression::kAuto && is_verbatim()
             ? Compression::kNone
             : layout_.input_compression_;
}

std::optional<Compressing> LayoutCompiler::output_compression(std::string_view path) const {
  const bool goes_by_name = layout_.output_compression_ == Compression::kAuto && !is_verbatim();
  const Codec* codec =
      goes_by_name ? codec_with_suffix(path) : codec_of(layout_.output_compression_);
  if (codec == nullptr) return std::nullopt;
  return Compressing(*codec, layout_.compression_level_);
}

void LayoutCompiler::settle_by_modifiers() {
  if (!layout_.columns_.empty() || layout_.decimal_mark_) return settle(Format::kCsv);
  if (is_for_lines() || is_verbatim()) settle(Format::kLines);
}

void LayoutCompiler::settle(Format format) {
  layout_.format_ = format;
  is_guessed_ = true;
  if (format == Format::kFixed) {
    const Layout found = Layout::sort_benchmark();
    layout_.record_size_ = found.record_size_;
    if (layout_.keys_.empty()) layout_.keys_ = found.keys_;
  }
  check_modifiers();
}

Schema LayoutCompiler::compile() const {
  if (format() == Format::kKeyValue) {
    return complete(
        {.format = {.is_framed = true}, .slice = {kKeyValueHeaderBytes, KeySlice::kStatedSize}});
  }
  return complete(format() == Format::kFixed ? compile_fixed() : compile_lines());
}

Schema LayoutCompiler::complete(Schema schema) const {
  for (KeyPart& part : schema.parts) part.descending = part.descending != layout_.reverse_;
  schema.slice.descending = schema.slice.size > 0 && schema.slice.descending != layout_.reverse_;
  if (schema.parts.size() > kMaxKeys) {
    throw_invalid_argument("a layout may have " + std::to_string(kMaxKeys) +
                           " keys at most; choose some with --by");
  }
  schema.duplicates = layout_.count_    ? Duplicates::kCount
                      : layout_.unique_ ? Duplicates::kDrop
                                        : Duplicates::kKeep;
  schema.limit = layout_.limit_.value_or(kUnlimited);
  return schema;
}

Schema LayoutCompiler::compile_fixed() const {
  const u64 size = layout_.record_size_;
  if (size == 0 || size > kMaxFixedRecordBytes) {
    throw_invalid_argument("a record size of " + std::to_string(size) +
                           " is not from 1 byte to 16 MiB");
  }
  Schema schema{.format = {.fixed_size = static_cast<u32>(size)}};
  for (const Key& key : layout_.keys_.empty() ? std::vector{Key::bytes(0, size)} : layout_.keys_) {
    if (key.size() == 0 || key.size() > size || key.offset() > size - key.size()) {
      throw_invalid_argument("the key " + key.to_string() + " does not fit in a record of " +
                             std::to_string(size) + " bytes; check --by and --record-size");
    }
    schema.parts.push_back({.descending = key.is_descending(),
                            .binary = {type_of(key), static_cast<u32>(key.offset()),
                                       static_cast<u32>(key.size()), key.is_big_endian()}});
  }
  settle_binary_key(schema);
  return schema;
}

Schema LayoutCompiler::compile_lines() const {
  const auto terminator = static_cast<u8>(layout_.terminator_);
  if (layout_.count_ && (terminator == ' ' || is_digit(terminator))) {
    throw_invalid_argument("lines that end in a space or a digit cannot have a count in front");
  }
  Schema schema{
      .format = {.terminator = terminator},
      .syntax = {layout_.random_seed_.value_or(0), terminator,
                 static_cast<u8>(layout_.separator_.value_or(0)), layout_.separator_.has_value()}};
  for (const LineKey& key : layout_.line_keys_) {
    schema.parts.push_back({.descending = key.descending, .text = field_of(key)});
  }
  if (schema.parts.empty() || !(layout_.stable_ || layout_.unique_ || layout_.count_)) {
    schema.slice = {0, KeySlice::kToEnd};
  }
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
  add_given("seed", layout.random_seed_);
  add_given("limit", layout.limit_);
  add_given("header", layout.header_lines_);
  add_number("header-bytes", layout.header_bytes_);
  add_number("input", static_cast<u64>(layout.input_compression_));
  add_number("output", static_cast<u64>(layout.output_compression_));
  for (const auto& [name, is_on] : {std::pair{"stable", layout.stable_},
                                    {"reverse", layout.reverse_},
                                    {"unique", layout.unique_},
                                    {"count", layout.count_},
                                    {"verbatim", layout.verbatim_}}) {
    add_number(name, is_on ? 1 : 0);
  }
  return text;
}

std::string LayoutCompiler::describe() const {
  std::string text = format() == Format::kFixed
                         ? std::to_string(layout_.record_size_) + "-byte records"
                     : format() == Format::kLines ? "lines"
                     : format() == Format::kCsv   ? "CSV"
                                                  : "a NumPy array";
  const char* joint = " by ";
  for (const Key& key : layout_.keys_) text += std::exchange(joint, ", ") + key.to_string();
  for (const Column& column : layout_.columns_)
    text += std::exchange(joint, ", ") + printable(column.to_string());
  for (const LineKey& key : layout_.line_keys_) {
    // Reversing the layout turns its keys too, which a user who wrote -r does not expect to read.
    LineKey shown = key;
    shown.descending = key.descending != layout_.reverse_;
    text += std::exchange(joint, " ") + ("-k" + shown.to_string());
  }
  if (layout_.reverse_) text += layout_.line_keys_.empty() ? ", reversed" : ", ties reversed";
  if (layout_.count_ || layout_.unique_) text += layout_.count_ ? ", counted" : ", unique";
  if (layout_.limit_) text += ", the first " + std::to_string(*layout_.limit_);
  return text;
}

}  // namespace gpusort
