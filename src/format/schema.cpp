#include "format/schema.hpp"

#include "gpusort/error.hpp"

namespace gpusort {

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
