#include "format/key_value/key_value_format.hpp"

namespace gpusort {

constexpr Format kKeyValueFormat{
    .id = Layout::Format::kKeyValue,
    .name = "keys and values",
    .is_for_files = false,
    .schema =
        [](const FormatRequest& /*request*/) {
          return Schema{.format = {.boundary = Boundary::kStatedSize},
                        .slice = {kKeyValueHeaderBytes, KeySlice::kStatedSize}};
        },
};

}  // namespace gpusort
