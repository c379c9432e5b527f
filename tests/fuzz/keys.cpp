// The input is read as each kind of key, and as a size. What is accepted must mean the same once
// it has been written out and read again.
#include <string>
#include <tuple>

#include "fuzz.hpp"
#include "gpusort/column.hpp"
#include "gpusort/key.hpp"
#include "gpusort/line_key.hpp"
#include "gpusort/text.hpp"

namespace gpusort::fuzz {
namespace {

auto meaning(const Key& key) {
  return std::tuple(key.kind(), key.offset(), key.size(), key.is_descending(), key.is_big_endian());
}

auto meaning(const LineKey::Position& position) {
  return std::tuple(position.field, position.character, position.skip_blanks);
}

auto meaning(const LineKey& key) {
  return std::tuple(meaning(key.start), key.end ? std::optional(meaning(*key.end)) : std::nullopt,
                    key.order, key.keep, key.fold_case, key.descending);
}

auto meaning(const Column& column) {
  return std::tuple(column.name, column.type, column.descending, column.nulls_first);
}

template <class Spec>
void test_round_trip(std::string_view text) {
  if (const auto spec = unless_refused([&] { return Spec::parse(text); })) {
    require(meaning(Spec::parse(spec->to_string())) == meaning(*spec), "a key survives as text");
  }
}

}  // namespace

void test(std::string_view input) {
  test_round_trip<Key>(input);
  test_round_trip<LineKey>(input);
  test_round_trip<Column>(input);
  for (const u64 bare_unit : {u64{1}, kKiB}) {
    if (const auto size = unless_refused([&] { return parse_size(input, bare_unit); })) {
      require(parse_size(std::to_string(*size)) == *size, "a size survives as text");
    }
  }
}

}  // namespace gpusort::fuzz
