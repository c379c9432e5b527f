#include "table/packing.hpp"

#include <algorithm>
#include <array>

namespace gpusort {
namespace {

// An Output is a size that grows, or a place that is written to.
void put_bytes(u64& size, const u8* /*bytes*/, u64 count) { size += count; }
void put_bytes(u8*& place, const u8* bytes, u64 count) {
  if (count > 0) std::memcpy(place, bytes, count);
  place += count;
}

void put_string(u64& size, Bytes bytes) { size += bytes.size(); }
void put_string(u8*& place, Bytes bytes) {
  copy_string(std::exchange(place, place + bytes.size()), bytes.data(), bytes.size());
}

void put_zeros(u64& size, u64 count) { size += count; }
void put_zeros(u8*& place, u64 count) { place = std::fill_n(place, count, 0); }

template <class Output>
void put_head(Output& out, u64 head) {
  for (u8 byte = 0x80; byte >= 0x80; head >>= 7) {
    byte = static_cast<u8>(head < 0x80 ? head : head | 0x80);
    put_bytes(out, &byte, 1);
  }
}

template <class Output>
void write_values(const ArrayView& array, std::span<const Item> items, Output* outputs);

/// Calls `write(array, item, output)` for each item, with copies that no store can alias.
template <class Output, class Write>
[[gnu::flatten]] void write_plain(const ArrayView array, std::span<const Item> items,
                                  Output* outputs, const Write& write) {
  for (const Item& item : items) {
    Output out = outputs[item.output];
    write(array, item, out);
    outputs[item.output] = out;
  }
}

/// Calls `write(index, output)` for each item that is not null.
template <class Output, class Write>
void write_valid(const ArrayView& array, std::span<const Item> items, Output* outputs,
                 const Write& write) {
  for (const Item& item : items)
    array.is_valid(item.index) ? write(item.index, outputs[item.output])
                               : put_head(outputs[item.output], 0);
}

template <class Number, class Output>
void write_narrow(const ArrayView& array, const Item& item, Output& out) {
  const bool is_valid = array.is_valid(item.index);
  Number number = 0;
  if (is_valid && !item.is_hidden) std::memcpy(&number, array.fixed(item.index), sizeof number);
  const auto put = [&](u8 head, auto value) {
    put_bytes(out, &head, 1);
    put_bytes(out, reinterpret_cast<const u8*>(&value), sizeof value);
  };
  if (number == static_cast<std::int32_t>(number))
    return put(is_valid ? 2 : 0, static_cast<std::int32_t>(number));
  if (sizeof number > sizeof(u64) && number == static_cast<std::int64_t>(number))
    return put(3, static_cast<std::int64_t>(number));
  put(1, number);
}

template <class Output>
void write_fixed(const ArrayView& values, std::span<const Item> items, Output* outputs) {
  const auto each = [&](const auto& write) { write_plain(values, items, outputs, write); };
  if (narrows(values.field()) && values.field().width == 8)
    return each([](auto&... all) { write_narrow<std::int64_t>(all...); });
  if (narrows(values.field())) return each([](auto&... all) { write_narrow<__int128_t>(all...); });
  with_width(values.field().width, [&](auto width) {
    each([width](const ArrayView& array, const Item& item, Output& out) {
      const bool is_valid = array.is_valid(item.index);
      put_head(out, is_valid ? 1 : 0);
      is_valid && !item.is_hidden ? put_bytes(out, array.fixed(item.index), width)
                                  : put_zeros(out, width);
    });
  });
}

template <class Output>
void write_strings(const ArrayView& strings, std::span<const Item> items, Output* outputs) {
  write_plain(strings, items, outputs, [](const ArrayView& array, const Item& item, Output& out) {
    if (!array.is_valid(item.index)) return put_head(out, 0);
    const Bytes bytes = array.bytes(item.index);
    put_head(out, bytes.size() + 1);
    put_string(out, bytes);
  });
}

template <class Output>
void write_list_values(const ArrayView& child, u64 begin, u64 size, Output& out,
                       bool are_hidden = false) {
  std::array<Item, kListSliceValues> slice;
  for (u64 done = 0; done < size; done += slice.size()) {
    const u64 count = std::min<u64>(size - done, slice.size());
    for (u64 i = 0; i < count; ++i) slice[i] = {begin + done + i, 0, are_hidden};
    write_values(child, std::span(slice).first(count), &out);
  }
}

/// Writes the value that an index or a run stands for, after its size.
template <class Output>
void write_sized(const ArrayView& values, u64 index, Output& out) {
  const std::array<Item, 1> item = {{{index, 0}}};
  u64 size = 0;
  write_values(values, item, &size);
  put_head(out, size + 1);
  if constexpr (std::is_pointer_v<Output>) {
    write_values(values, item, &out);
  } else {
    out += size;
  }
}

template <class Output>
void write_children(const ArrayView& array, std::span<const Item> items, Output* outputs) {
  std::vector<Item> inner(items.begin(), items.end());
  const bool is_struct = array.field().storage == Storage::kStruct;
  for (Item& item : inner) {
    put_head(outputs[item.output],
             is_struct ? u8{array.is_valid(item.index)} : array.type_id(item.index));
    item.is_hidden |= !array.is_valid(item.index);
    item.index = array.child_index(item.index);
  }
  for (std::size_t i = 0; i < array.field().children.size(); ++i)
    write_values(array.child(i), inner, outputs);
}

template <class Output>
void write_values(const ArrayView& array, std::span<const Item> items, Output* outputs) {
  const Field& field = array.field();
  const auto each = [&](const auto& write) { write_valid(array, items, outputs, write); };
  switch (field.storage) {
    case Storage::kNull: return;
    case Storage::kBits:
      for (const auto [index, output, is_hidden] : items)
        put_head(outputs[output], !array.is_valid(index)           ? 0
                                  : array.bit(index) && !is_hidden ? 2
                                                                   : 1);
      return;
    case Storage::kFixed:
    case Storage::kOrderedDictionary: return write_fixed(array, items, outputs);
    case Storage::kBytes:
    case Storage::kViews: return write_strings(array, items, outputs);
    case Storage::kList:
    case Storage::kListView:
      return each([&](u64 index, Output& out) {
        const auto [begin, size] = array.list(index);
        put_head(out, size + 1);
        write_list_values(array.child(0), begin, size, out);
      });
    case Storage::kFixedList:
      for (const auto [index, output, is_hidden] : items) {
        put_head(outputs[output], array.is_valid(index) ? 1 : 0);
        write_list_values(array.child(0), array.list(index).first, field.width, outputs[output],
                          is_hidden || !array.is_valid(index));
      }
      return;
    case Storage::kStruct:
    case Storage::kSparseUnion: return write_children(array, items, outputs);
    case Storage::kDenseUnion:
      return each([&](u64 index, Output& out) {
        put_head(out, array.type_id(index));
        write_list_values(array.child(field.child_of_type[array.type_id(index)]),
                          array.child_index(index), 1, out);
      });
    case Storage::kDictionary:
    case Storage::kRuns:
      return each([&, values = array.child(field.children.size() - 1)](u64 index, Output& out) {
        write_sized(values, array.child_index(index), out);
      });
  }
}

}  // namespace

std::string packed_value(const ArrayView& values, u64 index) {
  u64 size = 0;
  write_list_values(values, index, 1, size);
  std::string packed(size, '\0');
  auto* place = reinterpret_cast<u8*>(packed.data());
  write_list_values(values, index, 1, place);
  return packed;
}

u64 narrowed_bytes(const Field& field) {
  u64 bytes = narrows(field) ? field.width - sizeof(u32) : 0;
  for (const Field& child : field.children) bytes += narrowed_bytes(child);
  return field.storage == Storage::kFixedList ? bytes * field.width : bytes;
}

void measure_values(const ArrayView& array, std::span<const Item> items, u64* sizes) {
  write_values(array, items, sizes);
}

void pack_values(const ArrayView& array, std::span<const Item> items, u8** places) {
  write_values(array, items, places);
}

u64 adopt_dictionaries(Field& field, const ArrayView& array, FieldTest is_chosen) {
  constexpr u64 kBytesPerValue = 4 * sizeof(std::string);
  u64 bytes = 0;
  for (std::size_t i = 0; i < field.children.size(); ++i)
    bytes += adopt_dictionaries(field.children[i], array.child(i), is_chosen);
  if (!is_chosen(field)) return bytes;

  const ArrayView values = array.child(0);
  std::vector<std::string>& known = field.dictionary_values;
  for (u64 i = 0; i < values.size(); ++i) {
    std::string value = packed_value(values, i);
    if (is_ordered(field) ? i == known.size()
                          : field.positions.emplace(value, known.size()).second) {
      bytes += (kBytesPerValue + 2 * value.size()) / (is_ordered(field) ? 2 : 1);
      known.push_back(std::move(value));
    } else if (is_ordered(field) && value != known[i]) {
      throw Error(ErrorCode::kBadInput,
                  "the batches have different ordered dictionaries for the field '" +
                      printable(field.name) + "'",
                  "unify them, or mark the field as unordered");
    }
  }
  return bytes;
}

}  // namespace gpusort
