#include "format/fixed/fixed_format.hpp"

#include "base/mention.hpp"
#include "format/detect.hpp"
#include "format/key_values.hpp"

namespace gpusort {
namespace {

BinaryField::Type type_of(const Key& key) {
  switch (key.kind()) {
    case Key::Kind::kUnsigned: return BinaryField::Type::kUnsigned;
    case Key::Kind::kSigned: return BinaryField::Type::kSigned;
    case Key::Kind::kFloat: return BinaryField::Type::kFloat;
    case Key::Kind::kBfloat: return BinaryField::Type::kBfloat;
    case Key::Kind::kBytes: break;
  }
  return BinaryField::Type::kBytes;
}

Schema fixed_schema(const FormatRequest& request) {
  const u64 size = request.record_size;
  if (size == 0 || size > kMaxFixedRecordBytes) {
    throw_invalid_argument("a record size of " + std::to_string(size) +
                           " is not from 1 byte to 16 MiB");
  }
  Schema schema{.format = {.fixed_size = static_cast<u32>(size)}};
  for (const Key& key : request.keys.empty() ? std::vector{Key::bytes(0, size)} : request.keys) {
    if (key.size() == 0 || key.size() > size || key.offset() > size - key.size()) {
      throw_invalid_argument("the key " + key.to_string() + " does not fit in a record of " +
                             std::to_string(size) + " bytes; check " + mention(Setting::kKey) +
                             " and " + mention(Setting::kRecordSize));
    }
    schema.parts.push_back({.descending = key.is_descending(),
                            .binary = {type_of(key), static_cast<u32>(key.offset()),
                                       static_cast<u32>(key.size()), key.is_big_endian()}});
  }
  settle_binary_key(schema);
  return schema;
}

}  // namespace

constexpr Format kFixedFormat{
    .id = Layout::Format::kFixed,
    .name = "fixed-size records",
    .modifiers = Modifier::kOffsetKey | Modifier::kHeaderBytes,
    .fits_records = looks_binary,
    .schema = fixed_schema,
    .key_values = binary_key_values,
    .splits_anywhere = true,
};

}  // namespace gpusort
