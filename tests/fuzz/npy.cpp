// The input is a line of columns, and then the start of an .npy file.
#include <string>

#include "format/npy/header.hpp"
#include "records.hpp"

namespace gpusort::fuzz {
namespace {

void test_keys(const Schema& schema) {
  const u64 row_bytes = schema.format.fixed_size;
  for (const KeyPart& part : schema.parts) {
    const BinaryField& field = part.binary;
    require(field.offset + u64{field.count} * field.stride() <= row_bytes, "a key is in its row");
  }
  require(u64{schema.slice.offset} + schema.slice.size <= row_bytes, "a slice is in its row");

  const KeySpec spec = schema.key_spec();
  if (row_bytes + spec.encoded_size > kPageBytes) return;  // Longer ones only slow the search.
  require(key_of(spec, std::string(row_bytes, '\xFF')).size() == spec.encoded_size,
          "a key has the size that its schema states");
}

void test_rewriting(const NpyHeader& header, u64 rows) {
  const std::vector<u8> bytes = header.with_rows(rows);
  require(NpyHeader::size_of(bytes) == bytes.size(), "a new header states its size");
  const NpyHeader again(bytes);
  require(again.rows() == rows && again.has_rows_like(header), "only the number of rows changes");
}

}  // namespace

void test(std::string_view input) {
  const std::vector<Column> columns = take_columns(input);
  const Bytes lead = as_bytes(input.substr(0, kNpyLeadBytes));
  const auto size = unless_refused([&] { return NpyHeader::size_of(lead); });
  if (!size || *size > 64 * kKiB + kNpyLeadBytes) return;

  // Spaces pad a real header too, and they let a mutation change the text's length.
  std::vector<u8> bytes(*size, ' ');
  std::ranges::copy(input.substr(0, *size), bytes.begin());
  auto header = unless_refused([&] { return NpyHeader(bytes); });
  if (!header) return;
  if (const auto schema = unless_refused([&] { return header->compile(columns); })) {
    test_keys(*schema);
  }

  test_rewriting(*header, header->rows());
  test_rewriting(*header, 0);
  header->make_room();
  test_rewriting(*header, kUnlimited / 2 / header->row_bytes() - 1);
}

}  // namespace gpusort::fuzz
