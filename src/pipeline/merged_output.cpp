#include "pipeline/merged_output.hpp"

#include <algorithm>
#include <array>

#include "format/lines/counts.hpp"
#include "keys/hash.hpp"

namespace gpusort {

void PieceBuilder::append(Bytes bytes) {
  while (!bytes.empty()) {
    const u64 count = std::min<u64>(bytes.size(), piece_.size() - size_);
    std::memcpy(piece_.data() + size_, bytes.data(), count);
    bytes = bytes.subspan(count);
    size_ += count;
    if (size_ == piece_.size()) flush();
  }
}

void PieceBuilder::flush() {
  if (size_ > 0) consume_(Bytes(piece_).first(std::exchange(size_, 0)));
}

MergeTotals drain(StreamMerger& merger, const Schema& schema, PieceBuilder& result, bool hashes) {
  MergeTotals totals;
  const auto take = [&](bool dropped) {
    const u64 hash = hashes ? hash_record(merger.record()) : 0;
    totals.input_hash += hash;
    if (dropped) totals.dropped_hash += hash;
    ++totals.records_in;
    merger.advance();
  };

  const KeySpec spec = schema.key_spec();
  std::vector<u8> first;  // The first of the records that share a key.
  HostKey first_key;
  for (; !merger.at_end() && totals.records_out < schema.limit; ++totals.records_out) {
    const ByteView content = merger.record();
    const u32 size = content.size + schema.format.trailer_size();
    if (schema.duplicates == Duplicates::kKeep) {
      result.append({content.data, size});
      take(/*dropped=*/false);
      continue;
    }
    first.resize(size + kReadSlack);
    std::memcpy(first.data(), content.data, size);
    first_key.assign(spec, {first.data(), content.size});
    u64 count = 1;
    for (take(false); !merger.at_end() && compare_keys(merger.key(), first_key.view()) == 0;
         ++count) {
      take(/*dropped=*/true);
    }
    if (schema.duplicates == Duplicates::kCount) {
      std::array<u8, kMaxCountBytes> digits{};
      result.append({digits.data(), write_count(count, digits.data())});
    }
    result.append({first.data(), size});
  }
  return totals;
}

}  // namespace gpusort
