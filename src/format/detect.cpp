#include "format/detect.hpp"

#include <algorithm>
#include <string_view>

#include "base/utf8.hpp"
#include "format/record_splitter.hpp"
#include "keys/encoder.hpp"

namespace gpusort {
namespace {

bool has_invalid_utf8(std::string_view text) {
  constexpr std::size_t kLongestCharacter = 4;  // The probe may have cut the last one short.
  while (text.size() >= kLongestCharacter) {
    const std::size_t length = utf8_length(text);
    if (length == 0) return true;
    text.remove_prefix(length);
  }
  return false;
}

}  // namespace

bool looks_binary(Bytes head) {
  const std::string_view text = as_text(head);
  if (text.size() < 64) return false;
  const u64 controls = std::ranges::count_if(
      head, [](u8 byte) { return (byte < ' ' && (byte < '\t' || byte > '\r')) || byte == 0x7F; });
  return controls * 20 > head.size() &&
         (text.find('\0') != std::string_view::npos || has_invalid_utf8(text));
}

void for_each_record(const RecordFormat& format, Bytes head,
                     const std::function<void(ByteView)>& visit) {
  std::vector<u8> padded(head.size() + kReadSlack);
  std::ranges::copy(head, padded.begin());
  RecordSplitter splitter(format, Bytes(padded).first(head.size()));
  while (const std::optional<ByteView> record = splitter.next()) visit(*record);
}

Volume sample_records(const Schema& schema, Bytes head) {
  const KeySpec spec = schema.key_spec();
  if (schema.format.is_fixed()) return {schema.format.fixed_size, 1, spec.encoded_size};

  Volume sample;
  for_each_record(schema.format, head, [&](ByteView record) {
    const bool varies = spec.encoded_size == KeySpec::kVaries;
    sample += {record.size + 1U, 1,
               varies ? encode_key(spec, record, KeyMeasure{}).size : spec.encoded_size};
  });
  constexpr u64 kGuessedBytes = 64;
  if (sample.records == 0)
    return {kGuessedBytes, 1, std::min<u64>(spec.encoded_size, kGuessedBytes)};
  return sample;
}

}  // namespace gpusort
