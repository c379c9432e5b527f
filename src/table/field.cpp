#include "table/field.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>

#include "base/errors.hpp"
#include "gpusort/text.hpp"

namespace gpusort {
namespace {

constexpr u32 kTypeIds = 128;

struct Spelling {
  std::string_view start;
  Storage storage;
  u32 width = 0;
  Scalar scalar = Scalar::kUnordered;
};

/// The first whose `start` begins a format applies.
constexpr Spelling kSpellings[] = {
    {"n", Storage::kNull},
    {"b", Storage::kBits},
    {"c", Storage::kFixed, 1, Scalar::kSigned},
    {"C", Storage::kFixed, 1, Scalar::kUnsigned},
    {"s", Storage::kFixed, 2, Scalar::kSigned},
    {"S", Storage::kFixed, 2, Scalar::kUnsigned},
    {"i", Storage::kFixed, 4, Scalar::kSigned},
    {"I", Storage::kFixed, 4, Scalar::kUnsigned},
    {"l", Storage::kFixed, 8, Scalar::kSigned},
    {"L", Storage::kFixed, 8, Scalar::kUnsigned},
    {"e", Storage::kFixed, 2, Scalar::kFloat},
    {"f", Storage::kFixed, 4, Scalar::kFloat},
    {"g", Storage::kFixed, 8, Scalar::kFloat},
    {"d:", Storage::kFixed, 16, Scalar::kSigned},
    {"w:", Storage::kFixed, 0, Scalar::kBytes},
    {"tdD", Storage::kFixed, 4, Scalar::kSigned},
    {"tts", Storage::kFixed, 4, Scalar::kSigned},
    {"ttm", Storage::kFixed, 4, Scalar::kSigned},
    {"tiM", Storage::kFixed, 4, Scalar::kSigned},
    {"tiD", Storage::kFixed, 8},
    {"tin", Storage::kFixed, 16},
    {"tdm", Storage::kFixed, 8, Scalar::kSigned},
    {"tt", Storage::kFixed, 8, Scalar::kSigned},
    {"ts", Storage::kFixed, 8, Scalar::kSigned},
    {"tD", Storage::kFixed, 8, Scalar::kSigned},
    {"z", Storage::kBytes, 4},
    {"u", Storage::kBytes, 4},
    {"Z", Storage::kBytes, 8},
    {"U", Storage::kBytes, 8},
    {"vz", Storage::kViews},
    {"vu", Storage::kViews},
    {"+l", Storage::kList, 4},
    {"+m", Storage::kList, 4},
    {"+L", Storage::kList, 8},
    {"+vl", Storage::kListView, 4},
    {"+vL", Storage::kListView, 8},
    {"+w:", Storage::kFixedList},
    {"+s", Storage::kStruct},
    {"+us:", Storage::kSparseUnion},
    {"+ud:", Storage::kDenseUnion},
    {"+r", Storage::kRuns},
};

void require_format(const Field& field, bool is_valid) {
  if (is_valid) return;
  throw Error(ErrorCode::kBadInput, "the field '" + printable(field.name) +
                                        "' has an unknown Arrow format, '" +
                                        printable(field.format) + "'");
}

/// The numbers that follow the colon of a format, between commas.
std::vector<int> parameters_of(const Field& field) {
  std::vector<int> numbers;
  const char* end = field.format.data() + field.format.size();
  for (const char* at = field.format.data() + field.format.find(':'); at + 1 < end;) {
    const auto [next, failure] = std::from_chars(at + 1, end, numbers.emplace_back());
    require_format(field, failure == std::errc{});
    at = next;
  }
  return numbers;
}

void parse_format(Field& field) {
  const auto* spelling = std::ranges::find_if(
      kSpellings, [&](const Spelling& one) { return field.format.starts_with(one.start); });
  require_format(field, spelling != std::end(kSpellings));
  field.storage = spelling->storage;
  field.width = spelling->width;
  field.scalar = spelling->scalar;
  if (!spelling->start.ends_with(':')) return;

  const std::vector<int> numbers = parameters_of(field);
  if (spelling->start == "d:") {  // The precision, the scale, and perhaps the bits.
    if (numbers.size() == 3) field.width = static_cast<u32>(numbers[2]) / 8;
  } else if (spelling->start.ends_with("w:")) {
    require_format(field, numbers.size() == 1 && numbers[0] >= 0);
    field.width = static_cast<u32>(numbers[0]);
  } else {
    require_format(field, numbers.size() == field.children.size());
    field.child_of_type.resize(kTypeIds);
    for (std::size_t i = 0; i < numbers.size(); ++i)
      field.child_of_type[static_cast<u32>(numbers[i]) % kTypeIds] = static_cast<u8>(i);
  }
}

/// Metadata is a count of pairs, and then each key and value after its size.
std::string copy_metadata(const char* metadata) {
  if (metadata == nullptr) return {};
  std::size_t size = 0;
  const auto take_number = [&] {
    u32 number = 0;
    std::memcpy(&number, metadata + std::exchange(size, size + sizeof number), sizeof number);
    return number;
  };
  for (u64 texts = u64{2} * take_number(); texts > 0; --texts) {
    const u32 bytes = take_number();
    size += bytes;
  }
  return {metadata, size};
}

}  // namespace

int buffers_of(Storage storage) {
  switch (storage) {
    case Storage::kNull:
    case Storage::kRuns: return 0;
    case Storage::kFixedList:
    case Storage::kStruct:
    case Storage::kSparseUnion: return 1;
    case Storage::kBytes:
    case Storage::kViews:
    case Storage::kListView: return 3;
    default: return 2;
  }
}

Field import_field(const ArrowSchema& schema) {
  Field field{.format = schema.format,
              .name = schema.name != nullptr ? schema.name : "",
              .metadata = copy_metadata(schema.metadata),
              .flags = schema.flags};
  for (const ArrowSchema* child : std::span(schema.children, schema.n_children))
    field.children.push_back(import_field(*child));
  parse_format(field);
  const bool is_list = field.storage == Storage::kList || field.storage == Storage::kListView ||
                       field.storage == Storage::kFixedList;
  require_format(field, (!is_list || field.children.size() == 1) &&
                            (field.storage != Storage::kRuns || field.children.size() == 2));
  if (schema.dictionary != nullptr) {
    require_format(field, field.storage == Storage::kFixed && field.width <= sizeof(u64));
    field.storage =
        (field.flags & Field::kIsOrdered) != 0 ? Storage::kOrderedDictionary : Storage::kDictionary;
    field.children = {import_field(*schema.dictionary)};
  }
  return field;
}

Owned<ArrowSchema> export_field(const Field& field) {
  struct State : Offspring<ArrowSchema> {
    std::string format;
    std::string name;
    std::string metadata;
  };
  auto state = std::make_unique<State>(State{{}, field.format, field.name, field.metadata});
  for (const Field& child : field.children)
    (field.is_dictionary() ? state->dictionary : state->children.emplace_back()) =
        export_field(child);
  ArrowSchema schema{.format = state->format.c_str(),
                     .name = state->name.c_str(),
                     .metadata = state->metadata.empty() ? nullptr : state->metadata.data(),
                     .flags = field.flags};
  state->attach_to(schema);
  return owning(schema, std::move(state));
}

std::string metadata_under(const Field& field, std::string_view prefix) {
  Bytes rest = as_bytes(field.metadata).subspan(field.metadata.empty() ? 0 : sizeof(u32));
  const auto take_text = [&] {
    const Bytes text = rest.subspan(sizeof(u32), little_endian(rest.first(sizeof(u32))));
    rest = rest.subspan(sizeof(u32) + text.size());
    return std::string(as_text(text));
  };
  std::map<std::string, std::string> pairs;
  while (!rest.empty()) {
    std::string key = take_text();
    pairs.emplace(std::move(key), take_text());
  }
  std::string text;
  for (const auto& [key, value] : pairs) {
    if (key.starts_with(prefix) && !value.empty()) text.append(key).append("=").append(value);
  }
  return text;
}

void check_shape(const Field& field, const ArrowArray& array) {
  const bool has_offspring = field.is_dictionary() ? array.dictionary != nullptr
                                                   : array.n_children == std::ssize(field.children);
  if (!has_offspring || array.n_buffers < buffers_of(field.storage)) {
    throw Error(ErrorCode::kBadInput, "an array of the field '" + printable(field.name) +
                                          "' does not have the type that the schema states");
  }
  for (std::size_t i = 0; i < field.children.size(); ++i)
    check_shape(field.children[i], field.is_dictionary() ? *array.dictionary : *array.children[i]);
}

}  // namespace gpusort
