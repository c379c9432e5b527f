#include "keys/word_table.hpp"

#include <algorithm>
#include <bit>

#include "base/errors.hpp"

namespace gpusort {

std::vector<u32> make_word_table(std::span<const std::string> words) {
  if (words.empty()) return {};
  u64 text_bytes = 0;
  for (const std::string& word : words) text_bytes += word.size();
  if (text_bytes + words.size() > kGiB) throw_invalid_argument("a list may take 1 GiB at most");

  const auto count = static_cast<u32>(words.size());
  const u32 slots = std::bit_ceil(count + count / 2 + 1);
  std::vector<u32> data = {slots, count};
  data.resize(2 + slots, WordTable::kAbsent);
  data.resize(data.size() + count + 1 + ceil_div(text_bytes, sizeof(u32)));
  u32* starts = data.data() + 2 + slots;
  u8* text = reinterpret_cast<u8*>(starts + count + 1);
  for (u32 rank = 0; rank < count; ++rank) {
    const ByteView word{text + starts[rank], static_cast<u32>(words[rank].size())};
    std::ranges::copy(words[rank], text + starts[rank]);
    starts[rank + 1] = starts[rank] + word.size;
    u32& slot = data[WordTable{data.data()}.slot_of(ByteCursor{word})];
    slot = std::min(slot, rank);
  }
  return data;
}

}  // namespace gpusort
