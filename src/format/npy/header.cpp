#include "format/npy/header.hpp"

#include <algorithm>
#include <charconv>

#include "base/errors.hpp"
#include "format/npy/python_literal.hpp"
#include "gpusort/text.hpp"

namespace gpusort {
namespace {

using DtypeField = NpyHeader::Field;
using Kind = PythonLiteral::Kind;
using Type = BinaryField::Type;

constexpr u64 kVersionAt = kNpyMagic.size();
constexpr u64 kSizeAt = kVersionAt + 2;
constexpr u64 kAlignment = 64;

[[noreturn]] void refuse(const std::string& message) { throw Error(ErrorCode::kBadInput, message); }

void require(bool is_sound) {
  if (!is_sound) refuse("the NumPy header is damaged");
}

u64 text_start(u8 version) { return kSizeAt + (version == 1 ? 2 : 4); }

/// Returns `a * b`. Throws if that is over the limit for a row, which also rules out overflow.
u64 within_row(u64 a, u64 b) {
  if (a > kMaxFixedRecordBytes || b > kMaxFixedRecordBytes || a * b > kMaxFixedRecordBytes) {
    refuse("a row of the array is over the limit of 16 MiB");
  }
  return a * b;
}

/// A type such as "<f8", "|S10" or "<M8[ns]".
struct ScalarType {
  char letter = 0;
  u64 size = 0;  ///< In characters for "U".
  bool big_endian = false;

  explicit ScalarType(std::string_view type) : big_endian(type.starts_with('>')) {
    if (type.find_first_of("<>|=") == 0) type.remove_prefix(1);
    require(!type.empty());
    letter = type.front();
    if (letter == 'O')
      refuse(
          "an array of Python objects cannot be sorted; save it with a numeric or a string dtype");
    require(std::from_chars(type.data() + 1, type.data() + type.size(), size).ec == std::errc{});
  }

  [[nodiscard]] u64 bytes() const { return within_row(size, letter == 'U' ? 4 : 1); }
};

void append(std::vector<DtypeField>& fields, DtypeField field) {
  if (fields.size() >= 16 * kMaxKeys) refuse("the array has too many fields");
  fields.push_back(std::move(field));
}

/// Makes `count` structures of `size` bytes out of the one whose fields start at `first`.
void repeat_fields(std::vector<DtypeField>& fields, std::size_t first, u64 size, u64 count) {
  const u64 copies = (fields.size() - first) * (count - 1);
  for (u64 i = 0; i < copies; ++i) {
    DtypeField copy = fields[first + i];
    copy.offset += size;
    append(fields, std::move(copy));
  }
}

/// Appends the fields of `count` values of `dtype` from `offset` on, and returns their size.
/// `named` supplies only the name and its levels.
u64 add_fields(std::vector<DtypeField>& fields, const PythonLiteral& dtype, const DtypeField& named,
               u64 offset, u64 count) {
  if (dtype.kind == Kind::kText) {
    const ScalarType scalar(dtype.text);
    if (scalar.bytes() * count > 0)
      append(fields, {named.name, dtype.text, offset, count, named.level_ends});
    return within_row(scalar.bytes(), count);
  }
  require(dtype.kind == Kind::kSequence);
  if (count == 0) return 0;
  const std::size_t first = fields.size();
  u64 size = 0;
  for (const PythonLiteral& field : dtype.items) {
    require(field.kind == Kind::kSequence && (field.items.size() == 2 || field.items.size() == 3));
    const PythonLiteral& label = field.items[0];  // A name, or a title and a name.
    const std::string& own = label.items.empty() ? label.text : label.items.back().text;
    u64 repeats = 1;
    if (field.items.size() == 3) {
      for (const PythonLiteral& length : field.items[2].items)
        repeats = within_row(repeats, length.number);
    }
    const std::size_t known = fields.size();
    DtypeField inner = named;
    inner.name.append(named.name.empty() ? "" : ".").append(own);
    inner.level_ends.push_back(inner.name.size());
    size = within_row(1, size + add_fields(fields, field.items[1], inner, offset + size, repeats));
    if (own.empty()) fields.resize(known);  // Padding.
  }
  const u64 total = within_row(size, count);
  repeat_fields(fields, first, size, count);
  return total;
}

/// The dtype gives a field's type, so a suffix that Column::parse took as a type is part of the
/// name.
std::string field_name_of(const Column& column) {
  return Column{column.name, column.type}.to_string();
}

/// The levels of `field` that together spell `name`, or none.
std::span<const std::size_t> levels_spelling(const DtypeField& field, const std::string& name) {
  const auto last = std::ranges::find(field.level_ends, name.size());
  if (last == field.level_ends.end() || !field.name.starts_with(name)) return {};
  return {field.level_ends.begin(), last + 1};
}

BinaryField key_of(const DtypeField& field, u64 item_offset) {
  const ScalarType scalar(field.type);
  BinaryField key{.offset = static_cast<u32>(item_offset + field.offset),
                  .size = static_cast<u32>(scalar.size),
                  .big_endian = scalar.big_endian,
                  .count = static_cast<u32>(field.count)};
  switch (scalar.letter) {
    case 'S':
    case 'V': return key;
    case 'U': return {Type::kCodePoint, key.offset, 4, key.big_endian, key.count * key.size};
    case 'b':
    case 'u': key.type = Type::kUnsigned; break;
    case 'i': key.type = Type::kSigned; break;
    case 'f': key.type = Type::kFloat; break;
    case 'm':
    case 'M': key.type = Type::kTime; break;
    case 'c': key = {Type::kComplex, key.offset, key.size / 2, key.big_endian, key.count}; break;
    default: break;
  }
  if (key.type == Type::kBytes || key.size == 0 || key.size > 8) {
    refuse("values of the dtype '" + printable(field.type) +
           "' cannot be a key; convert them, or sort by another field");
  }
  return key;
}

}  // namespace

u64 NpyHeader::size_of(Bytes lead) {
  if (!as_text(lead).starts_with(kNpyMagic)) refuse("it is not a NumPy .npy file");
  require(lead.size() >= kNpyLeadBytes);
  const u8 version = lead[kVersionAt];
  if (version < 1 || version > 3)
    refuse("version " + std::to_string(version) + " of .npy is unknown; 1 to 3 can be sorted");
  return text_start(version) + little_endian(lead.first(text_start(version)).subspan(kSizeAt));
}

NpyHeader::NpyHeader(Bytes header) : version_(header[kVersionAt]), size_(header.size()) {
  const std::string_view text = as_text(header.subspan(text_start(version_)));
  const PythonLiteral dictionary =
      parse_python_literal(text, version_ == 3).value_or(PythonLiteral{});
  const PythonLiteral* dtype = dictionary.find("descr");
  const PythonLiteral* shape = dictionary.find("shape");
  const PythonLiteral* fortran_order = dictionary.find("fortran_order");
  require(dtype != nullptr && shape != nullptr && fortran_order != nullptr &&
          shape->kind == Kind::kSequence);
  for (const PythonLiteral& length : shape->items) require(length.kind == Kind::kNumber);

  item_bytes_ = add_fields(fields_, *dtype, {}, 0, 1);
  if (shape->items.empty()) refuse("the array has 0 dimensions, and so no rows");
  for (const PythonLiteral& length : std::span(shape->items).subspan(1)) {
    row_shape_.push_back(length.number);
    columns_ = within_row(columns_.value_or(1), length.number);
  }
  if (columns_ && fortran_order->kind != Kind::kFalse)
    refuse("the array is in Fortran order; save numpy.ascontiguousarray of it");
  if (within_row(item_bytes_, columns_.value_or(1)) == 0) refuse("the array's rows hold no bytes");

  const PythonLiteral& rows = shape->items[0];
  rows_ = rows.number;
  require(rows_ < kUnlimited / 2 / row_bytes());
  before_rows_ = text.substr(0, rows.begin);
  after_rows_ = text.substr(rows.end, dictionary.end - rows.end);
}

bool NpyHeader::has_rows_like(const NpyHeader& other) const {
  return row_shape_ == other.row_shape_ && item_bytes_ == other.item_bytes_ &&
         fields_ == other.fields_;
}

Schema NpyHeader::compile(const std::vector<Column>& columns) const {
  Schema schema = keyless();
  if (columns.empty()) add_items(schema, 0, columns_.value_or(1), false);
  for (const Column& column : columns) {
    add_key(schema, column);
    schema.key_ends.push_back(static_cast<u32>(schema.parts.size()));
  }
  settle_binary_key(schema);
  return schema;
}

void NpyHeader::add_items(Schema& schema, u64 first, u64 count, bool descending) const {
  if (fields_.size() == 1 && fields_[0].name.empty()) {
    const DtypeField all{.type = fields_[0].type, .count = count};
    return schema.parts.push_back(
        {.descending = descending, .binary = key_of(all, first * item_bytes_)});
  }
  for (u64 item = first; item < first + count && schema.parts.size() <= kMaxKeys; ++item) {
    for (const DtypeField& field : fields_) {
      schema.parts.push_back(
          {.descending = descending, .binary = key_of(field, item * item_bytes_)});
    }
  }
}

std::vector<const DtypeField*> NpyHeader::fields_named(const std::string& name) const {
  std::vector<const DtypeField*> found;
  if (columns_) return found;
  // The fewest levels win, so "a.b" is a field of that name before it is the field b within a.
  std::span<const std::size_t> best;
  for (const DtypeField& field : fields_) {
    const std::span<const std::size_t> levels = levels_spelling(field, name);
    if (levels.empty()) continue;
    if (best.empty() || levels.size() < best.size()) {
      best = levels;
      found.clear();
    }
    if (std::ranges::equal(levels, best)) found.push_back(&field);
  }
  return found;
}

bool NpyHeader::has_dotted_namesake(const std::vector<Column>& columns) const {
  return !columns_ && std::ranges::any_of(columns, [&](const Column& column) {
    const std::string name = field_name_of(column);
    return std::ssize(fields_named(name)) < std::ranges::count_if(
                                                fields_,
                                                [&](const DtypeField& field) {
                                                  return field.name == name ||
                                                         field.name.starts_with(name + '.');
                                                });
  });
}

void NpyHeader::add_key(Schema& schema, const Column& column) const {
  if (column.nulls_first)
    throw_invalid_argument("nulls-first is for CSV; an array's NaNs have NumPy's order");
  const std::string name = field_name_of(column);
  const std::vector<const DtypeField*> named = fields_named(name);
  for (const DtypeField* field : named)
    schema.parts.push_back({.descending = column.descending, .binary = key_of(*field, 0)});
  if (!named.empty()) return;

  std::string choices;
  for (const DtypeField& field : fields_) {
    if (columns_ || field.name.empty() || choices.size() >= kKiB) break;
    choices += (choices.empty() ? "the fields are '" : ", '") + printable(field.name) + "'";
  }
  const auto width = static_cast<std::int64_t>(columns_.value_or(1));
  std::int64_t index = 0;
  const auto [end, failure] = std::from_chars(name.data(), name.data() + name.size(), index);
  if (!choices.empty() || failure != std::errc{} || end != name.data() + name.size() ||
      index < -width || index >= width) {
    throw Error(
        ErrorCode::kInvalidArgument,
        "there is no column '" + printable(name) + "'; " +
            (choices.empty() ? "give a number from 0 to " + std::to_string(width - 1) : choices));
  }
  add_items(schema, index < 0 ? index + width : index, 1, column.descending);
}

void NpyHeader::make_room() {
  const u64 text_bytes =
      before_rows_.size() + std::to_string(kUnlimited).size() + after_rows_.size() + 1;
  if (text_start(version_) + text_bytes <= size_) return;
  if (version_ == 1 && text_bytes + kAlignment > 0xFFFF) version_ = 2;
  size_ = round_up(text_start(version_) + text_bytes, kAlignment);
}

std::vector<u8> NpyHeader::with_rows(u64 rows) const {
  const std::string text = before_rows_ + std::to_string(rows) + after_rows_;
  const u64 start = text_start(version_);
  expect(start + text.size() <= size_, "an .npy header has room for its rows");
  std::vector<u8> header(size_, ' ');
  header.back() = '\n';
  std::ranges::copy(as_bytes(kNpyMagic), header.begin());
  put_little_endian(MutableBytes(header).subspan(kVersionAt, 2), version_);
  put_little_endian(MutableBytes(header).first(start).subspan(kSizeAt), size_ - start);
  std::ranges::copy(as_bytes(text), header.data() + start);
  return header;
}

std::vector<u8> int64_array_header(u64 rows) {
  constexpr std::string_view kVersionAndSize("\x01\0\0\0", 4);
  const std::string empty =
      std::string(kNpyMagic)
          .append(kVersionAndSize)
          .append("{'descr': '<i8', 'fortran_order': False, 'shape': (0,), }");
  NpyHeader header(as_bytes(empty));
  header.make_room();
  return header.with_rows(rows);
}

}  // namespace gpusort
