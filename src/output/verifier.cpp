#include "output/verifier.hpp"

#include <algorithm>

#include "keys/hash.hpp"

namespace gpusort {
namespace {

std::vector<u8> head_of(const KeyView& key) {
  std::vector<u8> head(std::min(key.size(), KeyRange::kBytes));
  for (u32 i = 0; i < head.size(); ++i) head[i] = key.byte(i);
  return head;
}

[[noreturn]] void fail(const std::string& finding) {
  throw Error(ErrorCode::kCorruption, "verification failed: " + finding,
              "unless inputs to merge were out of order, check the machine's memory");
}

}  // namespace

void Verifier::see_input(Bytes piece) {
  input_.feed(piece);
  while (const std::optional<ByteView> record = input_.next()) see_input(1, hash_record(*record));
}

std::unique_ptr<Sink> Verifier::watch(std::unique_ptr<Sink> target) {
  return make_watched_sink(std::move(target), std::bind_front(&Verifier::see_output, this));
}

void Verifier::see_output(u64 offset, Bytes piece) {
  if (offset == 0) input_ = RecordSplitter(schema_.format);  // Frees the splitter's buffer.
  if (offset < header_bytes_)
    piece = piece.subspan(std::min<u64>(header_bytes_ - offset, piece.size()));
  const auto see_record = [&](ByteView record) {
    if (output_.records() == 0) first_key_ = head_of(output_.last_key());
    const bool counted = schema_.duplicates == Duplicates::kCount;
    tally_.hash += hash_record(counted ? without_count(record) : record);
    if (counted) tally_.counted_lines += read_count(record);
  };
  if (output_.feed(piece, see_record)) {
    fail("record " + std::to_string(earlier_records_ + output_.records() + 1) +
         " of the output is out of order");
  }
}

KeyRange Verifier::key_range() const { return {first_key_, head_of(output_.last_key())}; }

void Verifier::see_slice(const OutputTally& tally, u64 records, const KeyRange& keys) {
  if (records == 0) return;
  const auto [last, first] = std::ranges::mismatch(last_key_, keys.first);
  if (last != last_key_.end() && first != keys.first.end() && *last > *first)
    fail("record " + std::to_string(earlier_records_ + 1) + " of the output is out of order");
  last_key_ = keys.last;
  tally_ = {tally_.hash + tally.hash, tally_.counted_lines + tally.counted_lines};
  earlier_records_ += records;
}

void Verifier::conclude(u64 dropped_hash) const {
  if (tally_.hash + dropped_hash != input_hash_) fail("the output's records are not the input's");
  if (schema_.duplicates == Duplicates::kCount &&
      earlier_records_ + output_.records() < schema_.limit &&
      tally_.counted_lines != input_records_) {
    fail("the counts do not add up to the input's lines");
  }
}

}  // namespace gpusort
