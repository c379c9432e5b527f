// Turns a record into the encoded part of its key.
#pragma once

#include "keys/binary.hpp"
#include "keys/csv_encoder.hpp"
#include "keys/decimal.hpp"
#include "keys/fields.hpp"
#include "keys/general_number.hpp"
#include "keys/genome_encoder.hpp"
#include "keys/json_encoder.hpp"
#include "keys/key_output.hpp"
#include "keys/key_spec.hpp"
#include "keys/text.hpp"
#include "keys/version.hpp"

namespace gpusort {

template <class Output>
GPUSORT_HD void encode_text_field(const TextField& field, ByteView text, const TextSyntax& syntax,
                                  Output& out) {
  using Order = TextField::Order;
  switch (field.order) {
    case Order::kRandom:  // The text follows, so that keys whose ranks collide stay apart.
      out.put(shuffled_rank(TextCursor(text, field), syntax.random_seed), 8);
      [[fallthrough]];
    case Order::kText: return encode_text(text, field, syntax.terminator, out);
    case Order::kNumeric: return encode_decimal(read_decimal(text), out);
    case Order::kGeneralNumeric: return encode_general_number(text, out);
    case Order::kHumanNumeric: return encode_human_size(text, field.fold_case, out);
    case Order::kMonth: return out.put(month_number(text.slice(skip_blanks(text), text.size)));
    case Order::kVersion: return encode_version(TextCursor(text, field), out);
  }
}

/// There is one encoder for each kind of record. Its `encode` writes all parts of `spec` to `out`,
/// one of those in key_output.hpp, and returns `out`. Where sizes vary, it calls `end_part` too.
struct BinaryEncoder {
  template <class Output>
  GPUSORT_HD static Output encode(const KeySpec& spec, ByteView record, Output out) {
    for (u32 i = 0; i < spec.part_count; ++i) {
      out.flip = spec.parts[i].descending ? 0xFF : 0;
      const BinaryField& field = spec.parts[i].binary;
      for (u32 j = 0; j < field.count; ++j) {
        encode_binary(record.data + field.offset + j * field.stride(), field, out);
      }
    }
    return out;
  }
};

struct LineEncoder {
  template <class Output>
  GPUSORT_HD static Output encode(const KeySpec& spec, ByteView line, Output out) {
    const Fields fields(line, spec.syntax);
    for (u32 i = 0; i < spec.part_count; ++i) {
      const KeyPart& part = spec.parts[i];
      out.flip = part.descending ? 0xFF : 0;
      encode_text_field(part.text, fields.text(part.text), spec.syntax, out);
      out.end_part(i);
    }
    return out;
  }
};

/// Calls `use` with the encoder of that name. This is the only switch over encoders.
template <class Use>
auto with_encoder(Encoder encoder, const Use& use) {
  switch (encoder) {
    case Encoder::kLine: return use(LineEncoder{});
    case Encoder::kCsv: return use(CsvEncoder{});
    case Encoder::kGenome: return use(GenomeEncoder{});
    case Encoder::kJson: return use(JsonEncoder{});
    case Encoder::kBinary: break;
  }
  return use(BinaryEncoder{});
}

/// Encodes one key on the host.
template <class Output>
Output encode_key(const KeySpec& spec, ByteView record, Output out) {
  return with_encoder(spec.encoder,
                      [&](auto encoder) { return encoder.encode(spec, record, out); });
}

}  // namespace gpusort
