// What the targets for formats with columns share.
#pragma once

#include "fuzz.hpp"
#include "keys/encoder.hpp"

namespace gpusort::fuzz {

/// Removes the first line, and reads each of its words as --by would.
inline std::vector<Column> take_columns(std::string_view& input) {
  std::vector<Column> columns;
  for (std::string_view line = take_until(input, "\n"); !line.empty();) {
    columns.push_back(Column::parse(take_until(line, " ")));
  }
  return columns;
}

/// A copy that is followed by `kReadSlack` readable bytes, and no more.
inline std::vector<u8> with_slack(std::string_view text, char filler = 0) {
  std::vector<u8> copy(text.size() + kReadSlack, filler);
  std::ranges::copy(text, copy.begin());
  return copy;
}

/// Encodes a key into just the room that was measured for it. `filler` follows the record.
inline std::vector<u8> key_of(const KeySpec& spec, std::string_view record, char filler = 0) {
  const std::vector<u8> copy = with_slack(record, filler);
  const ByteView view{copy.data(), static_cast<u32>(record.size())};
  std::vector<u8> key(encode_key(spec, view, KeyMeasure{}).size);
  const KeyWriter writer = encode_key(spec, view, KeyWriter{key.data()});
  require(writer.next == key.data() + key.size(), "a key is as long as it was measured");
  return key;
}

}  // namespace gpusort::fuzz
