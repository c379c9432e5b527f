// Turns a record into the encoded part of its key.
#pragma once

#include "keys/binary.hpp"
#include "keys/key_output.hpp"
#include "keys/key_spec.hpp"

namespace gpusort {

template <class Output>
GPUSORT_HD void encode_part(const KeyPart& part, ByteView record, Output& out) {
  const BinaryField& field = part.binary;
  switch (part.encoding) {
    case KeyPart::Encoding::kUnsigned: return out.put(read_number(record, field), field.size);
    case KeyPart::Encoding::kSigned:
      return out.put(rank_of_signed(read_number(record, field), field.size), field.size);
    case KeyPart::Encoding::kFloat:
      return out.put(rank_of_float(read_number(record, field), field.size), field.size);
    case KeyPart::Encoding::kBytes:
      for (u32 i = 0; i < field.size; ++i) out.put(record[field.offset + i]);
  }
}

/// Encodes all parts of `spec` to a KeyWriter or a KeyMeasure, and returns that.
template <class Output>
GPUSORT_HD Output encode_key(const KeySpec& spec, ByteView record, Output out) {
  for (u32 i = 0; i < spec.part_count; ++i) {
    out.flip = spec.parts[i].descending ? 0xFF : 0;
    encode_part(spec.parts[i], record, out);
  }
  return out;
}

}  // namespace gpusort
