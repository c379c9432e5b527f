// The input is a line of paths, as --by takes them, and then lines of JSON.
#include "format/jsonl/errors.hpp"
#include "format/jsonl/paths.hpp"
#include "records.hpp"

namespace gpusort::fuzz {
namespace {

ByteView view_of(const std::vector<u8>& with_slack) {
  return {with_slack.data(), static_cast<u32>(with_slack.size() - kReadSlack)};
}

void test_line(const Schema& schema, std::string_view text) {
  const KeySpec spec = schema.key_spec();
  require(key_of(spec, text, '"') == key_of(spec, text, '}'), "a key depends only on its line");
  const std::vector<u8> line = with_slack(text);
  for (const KeyPart& part : schema.parts) {
    const ByteView value = JsonEncoder::find(spec, part, view_of(line)).text;
    const JsonValue alone = JsonScanner(value).find({&JsonPath::kEnd});
    require(alone.text.size == value.size, "a value that was found is one value");
  }
  const KeyMeasure key = encode_key(spec, view_of(line), KeyMeasure{});
  unless_refused([&] {
    if (key.has_bad_value) throw_bad_json(schema, view_of(line), "line 1");
    return key.has_odd_value ? describe_odd_json(schema, view_of(line), "line 1") : "";
  });
}

}  // namespace

void test(std::string_view input) {
  const FormatRequest request{.columns = take_columns(input)};
  const std::optional<Schema> schema =
      unless_refused([&] { return compile_paths(request, as_bytes(input), /*is_all=*/true); });
  while (schema && !input.empty()) test_line(*schema, take_until(input, "\n"));
}

}  // namespace gpusort::fuzz
