#include "table/path_columns.hpp"

#include <algorithm>
#include <charconv>

#include "base/errors.hpp"
#include "gpusort/text.hpp"
#include "table/array_builder.hpp"
#include "table/packing.hpp"

namespace gpusort {
namespace {

constexpr std::string_view kHiveNull = "__HIVE_DEFAULT_PARTITION__";

std::string percent_decoded(std::string_view text) {
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    u8 byte = 0;
    const char* digits = text.data() + i + 1;
    const bool is_escape = text[i] == '%' && i + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    bytes += is_escape ? static_cast<char>(byte) : text[i];
    if (is_escape) i += 2;
  }
  return bytes;
}

/// Only a number's usual spelling counts, since 007 would lose its zeros.
std::optional<std::int64_t> as_integer(const std::string& text) {
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::to_string(number) == text ? std::optional(number) : std::nullopt;
}

Field path_field(const std::string& name, bool is_integer) {
  const ArrowSchema schema{
      .format = is_integer ? "l" : "u", .name = name.c_str(), .flags = Field::kIsNullable};
  return import_field(schema);
}

}  // namespace

PathColumns::PathColumns(u64 count, const std::function<const std::string&(u64)>& path_at,
                         const Field& root) {
  for (const Field& field : root.children) stored_names_.push_back(field.name);
  std::string_view shared = path_at(0);
  for (u64 i = 1; i < count; ++i)
    shared = shared.substr(0, std::ranges::mismatch(shared, path_at(i)).in1 - shared.begin());
  const std::vector<Cell> all_cells = cells_of(path_at(0));
  shared_bytes_ = shared.rfind('/') + 1;
  if (const std::size_t unused = all_cells.size() - cells_of(path_at(0)).size())
    unused_folder_ = all_cells[unused - 1].name + '=' + all_cells[unused - 1].value.value_or("");

  for (const Cell& cell : cells_of(path_at(0))) fields_.push_back(path_field(cell.name, true));
  for (u64 i = 0; i < count; ++i) {
    const std::vector<Cell> cells = cells_of(path_at(i));
    if (!std::ranges::equal(cells, fields_, {}, &Cell::name, &Field::name)) {
      throw FileError(ErrorCode::kBadInput, path_at(i),
                      "its path holds other columns than " + printable(path_at(0)),
                      "sort the files of one table at a time");
    }
    for (std::size_t k = 0; k < cells.size(); ++k) {
      if (!as_integer(cells[k].value.value_or("0"))) fields_[k] = path_field(cells[k].name, false);
    }
  }
}

std::vector<PathColumns::Cell> PathColumns::cells_of(std::string_view path) const {
  const std::size_t end = path.rfind(kFolderEnd);
  path.remove_prefix(end != std::string_view::npos ? end + kFolderEnd.size() : shared_bytes_);
  std::vector<Cell> cells;
  for (std::size_t size = 0; (size = path.find('/')) != std::string_view::npos;
       path.remove_prefix(size + 1)) {
    const std::size_t sign = path.find('=');
    if (sign == 0 || sign > size) continue;
    const std::string_view value = path.substr(sign + 1, size - sign - 1);
    Cell cell{percent_decoded(path.substr(0, sign))};
    if (value != kHiveNull) cell.value = percent_decoded(value);
    if (std::ranges::count(stored_names_, cell.name) == 0) cells.push_back(std::move(cell));
  }
  return cells;
}

std::vector<std::string> PathColumns::packed_values(const std::string& path) const {
  std::vector<std::string> values;
  for (const Cell& cell : cells_of(path)) {
    const Field& field = fields_[values.size()];
    const std::string text = cell.value.value_or("");
    const std::int64_t number = as_integer(text).value_or(0);
    const std::array<u32, 2> offsets = {0, static_cast<u32>(text.size())};
    const u8 validity = cell.value ? 1 : 0;
    std::array<const void*, 3> buffers = {&validity, offsets.data(), text.data()};
    if (field.storage == Storage::kFixed) buffers[1] = &number;
    const ArrowArray array{.length = 1, .null_count = 1 - validity, .buffers = buffers.data()};
    values.push_back(packed_value({field, array}, 0));
  }
  return values;
}

void PathColumns::extend(ArrowArray batch, const std::vector<std::string>& values,
                         const std::function<void(const ArrowArray&)>& see) const {
  std::vector<ArrowArray*> columns(batch.children, batch.children + batch.n_children);
  std::vector<Owned<ArrowArray>> added;
  for (const std::string& value : values) {
    ArrayBuilder builder(fields_[added.size()]);
    builder.append_copies(batch.offset + batch.length, as_bytes(value).data());
    added.push_back(builder.finish());
  }
  for (Owned<ArrowArray>& column : added) columns.push_back(column.get());
  batch.children = columns.data();
  batch.n_children = std::ssize(columns);
  see(batch);
}

}  // namespace gpusort
