#include "format/lines/lines_format.hpp"

#include <algorithm>

#include "format/key_values.hpp"
#include "keys/ascii.hpp"

namespace gpusort {
namespace {

constexpr unsigned kLineModifiers =
    Modifier::kLineKey | Modifier::kCount | Modifier::kTerminator | Modifier::kFields;

/// Converts `position`, which counts from 1, to a TextPlace, which counts from 0.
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

Schema lines_schema(const FormatRequest& request) {
  const auto terminator = static_cast<u8>(request.header.terminator);
  if (request.counts && (terminator == ' ' || is_digit(terminator))) {
    throw_invalid_argument("lines that end in a space or a digit cannot have a count in front");
  }
  Schema schema{
      .format = {.terminator = terminator},
      .encoder = Encoder::kLine,
      .syntax = {request.random_seed, terminator, static_cast<u8>(request.separator.value_or(0)),
                 request.separator.has_value()}};
  for (const LineKey& key : request.line_keys) {
    schema.parts.push_back({.descending = key.descending, .text = field_of(key)});
  }
  if (schema.parts.empty() || !request.keeps_ties) {
    schema.slice = {0, KeySlice::kToEnd};
  }
  return schema;
}

}  // namespace

constexpr Format kLinesFormat{
    .id = Layout::Format::kLines,
    .name = "lines",
    .modifiers = kLineModifiers | Modifier::kHeaderBytes,
    .is_text = true,
    .implied_by = kLineModifiers,
    .fits_records = [](Bytes /*head*/) { return true; },
    .schema = lines_schema,
    .key_values = line_key_values,
    .splits_anywhere = true,
    .line_end = [](const FormatRequest& request,
                   Bytes /*head*/) { return std::string(1, request.header.terminator); },
};

}  // namespace gpusort
