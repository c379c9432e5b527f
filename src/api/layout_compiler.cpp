#include "api/layout_compiler.hpp"

#include <algorithm>
#include <random>
#include <utility>

#include "gpusort/error.hpp"
#include "keys/ascii.hpp"

namespace gpusort {
namespace {

[[noreturn]] void refuse(const std::string& message) {
  throw Error(ErrorCode::kInvalidArgument, message);
}

/// Counts from 0 what `position` counts from 1.
TextPlace place_of(const LineKey::Position& position, u64 offset) {
  if (position.field == 0) refuse("the fields of a key count from 1");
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
    refuse("the key " + key.to_string() + " cannot ignore bytes in a number or a month");
  }
  return {place_of(key.start, std::max<u64>(key.start.character, 1) - 1),
          key.end ? place_of(*key.end, key.end->character) : TextPlace{TextPlace::kFarthest},
          key.order, key.keep, key.fold_case};
}

}  // namespace

LayoutCompiler::LayoutCompiler(Layout layout) : layout_(std::move(layout)) {
  if (is_automatic() && is_for_lines()) settle(/*binary=*/false);
  const bool shuffles = std::ranges::any_of(
      layout_.line_keys_, [](const LineKey& key) { return key.order == LineKey::Order::kRandom; });
  if (shuffles && !layout_.random_seed_) {
    std::random_device random;
    layout_.random_seed_ = u64{random()} << 32 | random();
  }
}

bool LayoutCompiler::is_for_lines() const {
  return !layout_.line_keys_.empty() || layout_.separator_ || layout_.count_ ||
         layout_.header_lines_ > 0 || !layout_.header_prefixes_.empty();
}

HeaderRule LayoutCompiler::header_rule() const {
  for (const std::string& prefix : layout_.header_prefixes_) {
    if (prefix.empty()) refuse("a header's prefix cannot be empty, since every line starts so");
  }
  return {layout_.header_bytes_, layout_.header_lines_, layout_.header_prefixes_,
          layout_.terminator_};
}

void LayoutCompiler::settle(bool binary) {
  const Layout found = binary ? Layout::sort_benchmark() : Layout::lines();
  layout_.format_ = found.format_;
  layout_.record_size_ = found.record_size_;
  if (layout_.keys_.empty()) layout_.keys_ = found.keys_;
}

Schema LayoutCompiler::compile() const {
  Schema schema = layout_.format_ == Layout::Format::kFixed ? compile_fixed() : compile_lines();
  if (schema.parts.size() > kMaxKeys) {
    refuse("a layout may have " + std::to_string(kMaxKeys) + " keys at most");
  }
  schema.duplicates = layout_.count_    ? Duplicates::kCount
                      : layout_.unique_ ? Duplicates::kDrop
                                        : Duplicates::kKeep;
  schema.limit = layout_.limit_.value_or(kUnlimited);
  return schema;
}

Schema LayoutCompiler::compile_fixed() const {
  if (is_for_lines()) refuse("fields, counts and header lines do not go with fixed-size records");
  const u64 size = layout_.record_size_;
  if (size == 0 || size > kMaxFixedRecordBytes) {
    refuse("a record size of " + std::to_string(size) + " is not from 1 byte to 16 MiB");
  }
  Schema schema{.format = {.fixed_size = static_cast<u32>(size)}};
  u64 key_bytes = 0;
  for (const Key& key : layout_.keys_.empty() ? std::vector{Key::bytes(0, size)} : layout_.keys_) {
    if (key.size() == 0 || key.size() > size || key.offset() > size - key.size()) {
      refuse("the key " + key.to_string() + " does not fit in a record of " + std::to_string(size) +
             " bytes; check --by and --record-size");
    }
    key_bytes += key.size();
    schema.parts.push_back({.descending = key.is_descending() != layout_.reverse_,
                            .binary = {key.kind(), static_cast<u32>(key.offset()),
                                       static_cast<u32>(key.size()), key.is_big_endian()}});
  }
  if (key_bytes > kGiB) refuse("the keys of one record may take 1 GiB at most");

  if (const KeyPart last = schema.parts.back(); last.binary.type == Key::Kind::kBytes) {
    schema.slice = {last.binary.offset, last.binary.size, last.descending};
    schema.parts.pop_back();
  }
  return schema;
}

Schema LayoutCompiler::compile_lines() const {
  if (!layout_.keys_.empty()) refuse("keys at byte offsets need --record-size");
  const auto terminator = static_cast<u8>(layout_.terminator_);
  if (layout_.count_ && (terminator == ' ' || is_digit(terminator))) {
    refuse("lines that end in a space or a digit cannot have a count in front");
  }
  Schema schema{
      .format = {.terminator = terminator},
      .syntax = {layout_.random_seed_.value_or(0), terminator,
                 static_cast<u8>(layout_.separator_.value_or(0)), layout_.separator_.has_value()}};
  for (const LineKey& key : layout_.line_keys_) {
    schema.parts.push_back(
        {.descending = key.descending != layout_.reverse_, .text = field_of(key)});
  }
  if (schema.parts.empty() || !(layout_.stable_ || layout_.unique_ || layout_.count_)) {
    schema.slice = {0, KeySlice::kToEnd, layout_.reverse_};
  }
  return schema;
}

std::string LayoutCompiler::describe() const {
  std::string text = layout_.format_ == Layout::Format::kFixed
                         ? std::to_string(layout_.record_size_) + "-byte records"
                         : "lines";
  const char* joint = " by ";
  for (const Key& key : layout_.keys_) text += std::exchange(joint, ", ") + key.to_string();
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
