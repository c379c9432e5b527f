#include "table/row_decoder.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/intrinsics.hpp"
#include "format/key_value/walk.hpp"
#include "table/array_builder.hpp"
#include "table/packing.hpp"

namespace gpusort {
namespace {

constexpr u64 kMinArrayBytes = 256 * kKiB;

void build_arrays(const Field& root, std::span<const u8* const> rows, Arrays& arrays) {
  {
    ArrayBuilder builder(root);
    builder.reserve(rows.size());
    std::array<u32, kBlockRows> numbers;
    std::iota(numbers.begin(), numbers.end(), 0);
    for (u64 done = 0; done < rows.size() && builder.fits(); done += kBlockRows) {
      const u64 count = std::min(rows.size() - done, kBlockRows);
      std::array<const u8*, kBlockRows> places;
      std::ranges::copy(rows.subspan(done, count), places.begin());
      builder.append(std::span(numbers).first(count), places.data());
    }
    if (builder.fits()) return arrays.push_back(builder.finish());
  }
  expect(rows.size() > 1, "a row fits the types that it came in");
  build_arrays(root, rows.first(rows.size() / 2), arrays);
  build_arrays(root, rows.subspan(rows.size() / 2), arrays);
}

std::vector<const u8*> rows_of(Bytes records, u32 prefix_bytes) {
  std::vector<const u8*> rows;
  walk_key_values(records, [&](u64 at) {
    const u8* record = records.data() + at;
    rows.push_back(record + kKeyValueHeaderBytes + stated_key_size(load_little_endian(record)) +
                   prefix_bytes);
  });
  return rows;
}

}  // namespace

Arrays decode_rows(const Field& root, Bytes records, u32 prefix_bytes) {
  Arrays arrays;
  build_arrays(root, rows_of(records, prefix_bytes), arrays);
  return arrays;
}

Arrays decode_rows(const Field& root, Bytes records, u32 prefix_bytes, ThreadPool& pool) {
  const std::vector<const u8*> rows = rows_of(records, prefix_bytes);
  std::vector<Arrays> shares(
      std::min<u64>({pool.size(), ceil_div(records.size(), kMinArrayBytes), rows.size()}));
  pool.for_each(shares.size(), [&](u64 i) {
    const u64 begin = rows.size() * i / shares.size();
    const u64 end = rows.size() * (i + 1) / shares.size();
    build_arrays(root, std::span(rows).subspan(begin, end - begin), shares[i]);
  });
  Arrays arrays;
  for (Arrays& share : shares) std::ranges::move(share, std::back_inserter(arrays));
  return arrays;
}

Field numbers_field() {
  const Field index{
      .format = "l", .name = "index", .storage = Storage::kFixed, .width = sizeof(u64)};
  return {.format = "+s", .storage = Storage::kStruct, .children = {index}};
}

Arrays decode_numbers(const Field& root, Bytes numbers) {
  ArrayBuilder builder(root);
  for (const u32 row = 0; !numbers.empty(); numbers = numbers.subspan(sizeof(u64))) {
    std::array<u8, 2 + sizeof(u64)> packed = {1, 1};  // The heads of the struct and of its field.
    std::ranges::copy(numbers.first(sizeof(u64)), packed.begin() + 2);
    const u8* place = packed.data();
    builder.append({&row, 1}, &place);
  }
  Arrays arrays;
  arrays.push_back(builder.finish());
  return arrays;
}

}  // namespace gpusort
