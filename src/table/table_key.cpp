#include "table/table_key.hpp"

#include <algorithm>
#include <optional>

#include "keys/binary.hpp"
#include "keys/csv_encoder.hpp"

namespace gpusort {
namespace {

/// Whether the field stands for the values of its last child.
bool is_indirect(const Field& field) {
  return field.storage == Storage::kDictionary || field.storage == Storage::kRuns;
}

const Field& direct(const Field& field) {
  return is_indirect(field) ? direct(field.children.back()) : field;
}

bool is_string(const Field& field) {
  return field.storage == Storage::kBytes || field.storage == Storage::kViews;
}

/// Adds the way to the field `name` to `path`, and returns that field, or null. A field whose own
/// name has a dot wins over a nested one.
const Field* find_field(const Field& parent, std::string_view name,
                        std::vector<std::size_t>& path) {
  if (direct(parent).storage != Storage::kStruct) return nullptr;
  const std::vector<Field>& fields = direct(parent).children;
  if (std::ranges::count(fields, name, &Field::name) > 1)
    throw_invalid_argument("several fields are named '" + printable(name) + "'; rename one");
  if (const auto exact = std::ranges::find(fields, name, &Field::name); exact != fields.end()) {
    path.push_back(exact - fields.begin());
    return &*exact;
  }
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::string prefix = fields[i].name + '.';
    if (!name.starts_with(prefix)) continue;
    path.push_back(i);
    if (const Field* found = find_field(fields[i], name.substr(prefix.size()), path)) return found;
    path.pop_back();
  }
  return nullptr;
}

void add_paths(std::string& list, const Field& parent, const std::string& prefix) {
  constexpr std::size_t kMaxListedBytes = 2000;
  if (direct(parent).storage != Storage::kStruct) return;
  for (const Field& field : direct(parent).children) {
    if (list.size() > kMaxListedBytes) return;
    list += (list.empty() ? "; the fields are '" : ", '") + printable(prefix + field.name) + "'";
    add_paths(list, field, prefix + field.name + '.');
  }
}

[[noreturn]] void refuse_unknown(const Field& root, const std::string& name) {
  std::string list;
  add_paths(list, root, "");
  throw_invalid_argument("there is no field '" + printable(name) + "'" + list);
}

bool is_null_at(const ArrayView& array, u64 index) {
  const Storage storage = array.field().storage;
  return storage == Storage::kNull || !array.is_valid(index) ||
         (storage == Storage::kOrderedDictionary &&
          is_null_at(array.child(0), array.child_index(index)));
}

template <class Output>
void write_scalar(const Field& field, const u8* value, Output& out) {
  const u32 size = field.width;
  if (field.scalar == Scalar::kBytes)
    return out.put_each({value, size}, [](u8 byte) { return byte; });
  // The highest word has any sign, and only a decimal has more words.
  u32 rest = size - std::min<u32>(size, sizeof(u64));
  u64 word = little_endian({value + rest, size - rest});
  if (field.scalar == Scalar::kSigned) word = rank_of_signed(word, size - rest);
  if (field.scalar == Scalar::kFloat) word = rank_of_float(word, size);
  out.put(word, size - rest);
  for (; rest >= 8; rest -= 8) out.put(load_little_endian(value + rest - 8), 8);
}

template <class Output>
void write_string(Bytes bytes, Column::Type type, Output& out) {
  const ByteView text{bytes.data(), static_cast<u32>(std::min<u64>(bytes.size(), kMaxKeyBytes))};
  if (type != Column::Type::kAuto && type != Column::Type::kText)
    return encode_cell_text(CellCursor(text, {}), type, out);
  // The shortcut in `encode_cell_text` reads past the text's end, which Arrow does not allow.
  if (std::ranges::none_of(bytes, [](u8 byte) { return byte <= 1; })) {
    out.put_each(text, [](u8 byte) { return byte; });
  } else {
    for (const u8 byte : bytes) put_escaped(byte, out);
  }
  out.put(0);
}

}  // namespace

TableKey::TableKey(const Field& root, const Column* column, bool reverses)
    : column_(column != nullptr ? *column : Column{}) {
  column_.descending = column_.descending != reverses;
  const Field* field = column != nullptr ? find_field(root, column_.name, path_) : &root;
  if (field == nullptr) refuse_unknown(root, column_.name);
  const bool is_text = column_.type == Column::Type::kText ||
                       column_.type == Column::Type::kNoCase ||
                       column_.type == Column::Type::kNatural;
  if (column_.type != Column::Type::kAuto && !(is_text && is_string(direct(*field)))) {
    throw_invalid_argument(
        "the field '" + printable(column_.name) +
        "' is ordered by its Arrow type; only a string may have a type, which is "
        "text, nocase or natural");
  }
  check_order(*field);
}

void TableKey::check_order(const Field& field) const {
  const Field& values = direct(field);
  if (values.storage == Storage::kStruct) {
    for (const Field& child : values.children) check_order(child);
  } else if (values.storage != Storage::kNull && values.storage != Storage::kBits &&
             !is_string(values) && values.scalar == Scalar::kUnordered) {
    throw_invalid_argument(
        "the field '" + printable(field.name) +
        "' cannot be a key, since lists, maps, unions and intervals of days have "
        "no order; choose others with " +
        mention(Setting::kKey));
  }
}

template <class Output>
void TableKey::write_value(const ArrayView& array, u64 index, Output& out) const {
  const Field& field = array.field();
  if (field.storage == Storage::kBits) return out.put(array.bit(index) ? 1 : 0);
  if (is_string(field)) return write_string(array.bytes(index), column_.type, out);
  if (field.storage != Storage::kStruct) write_scalar(field, array.fixed(index), out);
}

template <class Output>
void TableKey::write_at(const ArrayView& array, std::span<const std::size_t> path,
                        std::span<const Item> items, Output* outputs) const {
  const Field& field = array.field();
  const bool is_reached = path.empty() && !is_indirect(field);
  const bool goes_on = !is_reached || field.storage == Storage::kStruct;
  const KeyPart part{.descending = column_.descending,
                     .cell = {.nulls_first = column_.nulls_first}};
  std::vector<Item> inner;
  for (const auto [index, output, is_hidden] : items) {
    const bool is_null = is_null_at(array, index);
    if (is_null || is_reached) begin_cell(part, is_null, outputs[output]);
    if (is_null) continue;
    if (is_reached) write_value(array, index, outputs[output]);
    if (goes_on) inner.push_back({array.child_index(index), output});
  }
  if (is_indirect(field))
    return write_at(array.child(field.children.size() - 1), path, inner, outputs);
  if (!is_reached) return write_at(array.child(path.front()), path.subspan(1), inner, outputs);
  for (std::size_t i = 0; goes_on && i < field.children.size(); ++i)
    write_at(array.child(i), {}, inner, outputs);
}

void TableKey::write(const ArrayView& root, std::span<const Item> items,
                     KeyMeasure* outputs) const {
  write_at(root, path_, items, outputs);
}

void TableKey::write(const ArrayView& root, std::span<const Item> items, KeyWriter* outputs) const {
  write_at(root, path_, items, outputs);
}

std::vector<TableKey> table_keys(const Field& root, const FormatRequest& request) {
  std::vector<TableKey> keys;
  keys.reserve(request.columns.size());
  for (const Column& column : request.columns) keys.emplace_back(root, &column, request.reverses);
  if (keys.empty() && !request.shuffles) keys.emplace_back(root, nullptr, request.reverses);
  return keys;
}

}  // namespace gpusort
