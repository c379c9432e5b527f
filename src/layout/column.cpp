#include "gpusort/column.hpp"

#include <array>

namespace gpusort {
namespace {

/// In the sequence of Column::Type.
constexpr std::array<std::string_view, 10> kTypeSuffixes = {
    "",      ":text",     ":nocase",   ":natural", ":number",
    ":date", ":date-dmy", ":date-mdy", ":ip",      ":listed"};

bool take_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

}  // namespace

Column Column::parse(std::string_view text) {
  Column column;
  column.nulls_first = take_suffix(text, ":nulls-first");
  column.descending = take_suffix(text, ":desc");
  column.ascending = !column.descending && take_suffix(text, ":asc");
  for (std::size_t type = 1; type < kTypeSuffixes.size() && column.type == Type::kAuto; ++type) {
    if (take_suffix(text, kTypeSuffixes[type])) column.type = static_cast<Type>(type);
  }
  column.name = text;
  return column;
}

std::string Column::to_string() const {
  return name + std::string(kTypeSuffixes[static_cast<std::size_t>(type)]) +
         (descending  ? ":desc"
          : ascending ? ":asc"
                      : "") +
         (nulls_first ? ":nulls-first" : "");
}

}  // namespace gpusort
