#include "format/jsonl/errors.hpp"

#include "base/errors.hpp"
#include "format/csv/errors.hpp"
#include "format/csv/notes.hpp"
#include "format/csv/sample.hpp"
#include "keys/json_encoder.hpp"

namespace gpusort {
namespace {

std::string shown_text(ByteView text) { return shown(CellCursor(text, {})); }

std::string describe(const JsonValue& value, ByteView line) {
  const std::string rest = "byte " + std::to_string(value.fault_at + 1) + ", " +
                           shown_text(line.slice(value.fault_at, line.size));
  switch (value.fault) {
    case JsonFault::kOpenString:
      return "the string at " + rest + ", is not closed; the line may be cut short";
    case JsonFault::kOpenBracket:
      return "a bracket is not closed; the line may be cut short, and JSON that spans lines needs "
             "jq -c first";
    case JsonFault::kTooDeep:
      return "brackets may nest " + std::to_string(JsonScanner::kMaxDepth) + " deep at most";
    case JsonFault::kMoreText:
      return "more follows its value, at " + rest +
             "; put each value on a line of its own that ends in LF";
    case JsonFault::kUnexpected:
    case JsonFault::kNone: break;
  }
  return "it is not JSON from " + rest;
}

std::string place_of(const Schema& schema, std::size_t part, const JsonValue& value,
                     const std::string& place) {
  return place + ", path " + schema.column_names[part] + ": " + shown_text(value.content()) + ' ';
}

}  // namespace

void throw_bad_json(const Schema& schema, ByteView line, const std::string& place) {
  const KeySpec spec = schema.key_spec();
  for (std::size_t i = 0; i < schema.parts.size(); ++i) {
    const KeyPart& part = schema.parts[i];
    const JsonValue value = JsonEncoder::find(spec, part, line);
    if (value.fault != JsonFault::kNone)
      throw Error(ErrorCode::kBadInput, place + ": " + describe(value, line));
    KeyMeasure unused;
    const CellFault fault = JsonEncoder::encode_value(spec, part, value, unused);
    if (fault == CellFault::kNone) continue;
    throw Error(ErrorCode::kBadInput,
                place_of(schema, i, value, place) +
                    (part.cell.type == Column::Type::kAuto
                         ? "is not JSON; correct it, or name it with " + mention(Setting::kNull) +
                               " if it means no value"
                         : describe_fault(fault, value.content(), part.cell)));
  }
  throw_internal_error("the host finds the bad value that the backend did");
}

std::string describe_odd_json(const Schema& schema, ByteView line, const std::string& place) {
  const KeySpec spec = schema.key_spec();
  for (std::size_t i = 0; i < schema.parts.size(); ++i) {
    const JsonValue value = JsonEncoder::find(spec, schema.parts[i], line);
    KeyMeasure key;
    JsonEncoder::encode_value(spec, schema.parts[i], value, key);
    if (!key.has_odd_value) continue;
    CellCursor text(value.content(), {});
    text.trim();
    if (const auto remark = remark_on_other_mark(text, schema.parts[i].cell))
      return place + ": path " + schema.column_names[i] + ' ' + *remark;
    return place_of(schema, i, value, place) +
           "has a unit that the first lines lack; such values are sorted by their numbers alone";
  }
  throw_internal_error("the host finds the odd value that the backend did");
}

}  // namespace gpusort
