#include "format/key_values.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "base/utf8.hpp"
#include "keys/binary.hpp"
#include "keys/fields.hpp"
#include "keys/json_encoder.hpp"

namespace gpusort {
namespace {

using Type = BinaryField::Type;

std::span<const KeyPart> first_parts(const Schema& schema, u32 parts) {
  return std::span(schema.parts).first(std::min<std::size_t>(parts, schema.parts.size()));
}

std::string copy_of(ByteView text) { return std::string(as_text({text.data, text.size})); }

std::string without_final_nuls(std::string text) {
  return text.erase(text.find_last_not_of('\0') + 1);
}

template <class Number>
std::string shortest(Number number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), number).ptr};
}

std::string spell_integer(const u8* value, const BinaryField& field) {
  const WideNumber halves =
      field.size > 8 ? read_wide_number(value, field) : WideNumber{0, read_number(value, field)};
  __uint128_t number = __uint128_t{halves.high} << 64 | halves.low;
  const __uint128_t sign = __uint128_t{1} << (8 * field.size - 1);
  const bool is_negative = field.type != Type::kUnsigned && (number & sign) != 0;
  if (is_negative) number = 2 * sign - number;
  std::string text;
  for (; number > 0 || text.empty(); number /= 10)
    text.insert(0, 1, static_cast<char>('0' + number % 10));
  return is_negative ? '-' + text : text;
}

float widen_half(u64 bits) {
  const auto exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<float>(bits & 1023);
  const float magnitude = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                          : exponent == 0 ? std::ldexp(fraction, -24)
                                          : std::ldexp(1024 + fraction, exponent - 25);
  return bits >> 15 != 0 ? -magnitude : magnitude;
}

std::string spell_float(const u8* value, const BinaryField& field) {
  const u64 bits = read_number(value, field);
  if (field.size == 8) return shortest(std::bit_cast<double>(bits));
  if (field.size == 4) return shortest(std::bit_cast<float>(static_cast<u32>(bits)));
  return shortest(field.type == Type::kBfloat ? std::bit_cast<float>(static_cast<u32>(bits << 16))
                                              : widen_half(bits));
}

void add_values(std::vector<std::string>& values, const BinaryField& field, ByteView record) {
  std::string text;
  for (u32 at = 0; at < field.count * field.stride(); at += field.size) {
    const u8* value = record.data + field.offset + at;
    switch (field.type) {
      case Type::kUnsigned:
      case Type::kSigned:
      case Type::kTime: values.push_back(spell_integer(value, field)); break;
      case Type::kFloat:
      case Type::kBfloat:
      case Type::kComplex: values.push_back(spell_float(value, field)); break;
      case Type::kBytes: text += copy_of({value, field.size}); break;
      case Type::kCodePoint: append_utf8(text, static_cast<u32>(read_number(value, field))); break;
    }
  }
  if (!text.empty()) values.push_back(without_final_nuls(text));
}

}  // namespace

std::vector<std::string> binary_key_values(const Schema& schema, u32 parts, ByteView record) {
  std::vector<std::string> values;
  for (const KeyPart& part : first_parts(schema, parts)) add_values(values, part.binary, record);
  if (parts > schema.parts.size())
    add_values(values, {Type::kBytes, schema.slice.offset, schema.slice.size}, record);
  return values;
}

std::vector<std::string> line_key_values(const Schema& schema, u32 parts, ByteView line) {
  if (schema.parts.empty()) return {copy_of(line)};
  const Fields fields(line, schema.syntax);
  std::vector<std::string> values;
  for (const KeyPart& part : first_parts(schema, parts)) {
    using Order = TextField::Order;
    const Order order = part.text.order;
    const bool has_blanks =
        order == Order::kText || order == Order::kVersion || order == Order::kRandom;
    const ByteView text = fields.text(part.text);
    values.push_back(copy_of(text.slice(has_blanks ? 0 : skip_blanks(text), text.size)));
  }
  return values;
}

std::vector<std::string> cell_key_values(const Schema& schema, u32 parts, ByteView row) {
  Cells cells(row, schema.syntax);
  std::vector<std::string> values;
  for (const KeyPart& part : first_parts(schema, parts)) {
    if (!part.cell.is_rest) {
      CellCursor value = cells.value(part.cell.column);
      if (!part.cell.is_text()) value.trim();
      values.push_back(text_of(value));
    } else if (const ByteView rest = cells.from(part.cell.column); rest.size > 0) {
      values.push_back(copy_of(rest));
    }
  }
  return values;
}

std::vector<std::string> json_key_values(const Schema& schema, u32 parts, ByteView line) {
  std::vector<std::string> values;
  for (const KeyPart& part : first_parts(schema, parts)) {
    const JsonValue value = JsonEncoder::find(schema.key_spec(), part, line);
    values.push_back(means_missing(value.text) ? "null"
                     : value.is_string()       ? text_of(JsonString(value.content()))
                                               : copy_of(value.text));
  }
  return values;
}

}  // namespace gpusort
