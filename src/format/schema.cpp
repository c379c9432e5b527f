#include "format/schema.hpp"

#include "gpusort/error.hpp"

namespace gpusort {

u64 Schema::output_bytes(u64 records, u64 run_bytes) const {
  if (!yields_numbers()) return run_bytes - std::min(run_bytes, records * tag_bytes());
  return records * (tag == Tag::kBinaryNumber ? kTagBytes : CountStyle::bare('\n').size(records));
}

void settle_binary_key(Schema& schema) {
  u64 key_bytes = 0;
  for (const KeyPart& part : schema.parts) key_bytes += part.binary.encoded_size();
  if (key_bytes > kGiB)
    throw Error(ErrorCode::kInvalidArgument, "the keys of one record may take 1 GiB at most");

  if (schema.parts.empty() || schema.parts.back().binary.type != BinaryField::Type::kBytes) return;
  const KeyPart& last = schema.parts.back();
  schema.slice = {last.binary.offset, last.binary.size * last.binary.count, last.descending};
  schema.parts.pop_back();
}

}  // namespace gpusort
