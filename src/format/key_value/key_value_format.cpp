#include "format/key_value/key_value_format.hpp"

#include "format/foreign.hpp"

namespace gpusort {
namespace {

Schema key_value_schema(const FormatRequest& /*request*/) {
  return {.format = {.boundary = Boundary::kStatedSize},
          .slice = {kKeyValueHeaderBytes, KeySlice::kStatedSize}};
}

}  // namespace

constexpr Format kKeyValueFormat{
    .id = Layout::Format::kKeyValue,
    .name = "keys and values",
    .is_for_files = false,
    .schema = key_value_schema,
};

constexpr Format kArrowFormat{
    .id = Layout::Format::kArrow,
    .name = "Arrow or Parquet",
    .modifiers = Modifier::kColumn | Modifier::kRowGroups,
    .is_for_sorters = false,
    .is_table = true,
    .has_signature = [](Bytes head) { return table_format(head) != nullptr; },
    .schema =
        [](const FormatRequest& request) {
          Schema schema = key_value_schema(request);
          schema.groups.parts = GroupRule::kStatedSize;
          // Its keys come with their directions, so this undoes the compiler's reversal.
          schema.slice.descending = request.reverses;
          return schema;
        },
};

}  // namespace gpusort
