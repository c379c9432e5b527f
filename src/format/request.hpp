#pragma once

#include <optional>
#include <vector>

#include "format/header.hpp"
#include "gpusort/layout.hpp"

namespace gpusort {

/// The modifiers of a Layout that only some formats take, as bits.
struct Modifier {
  enum : unsigned {
    kOffsetKey = 1,
    kColumn = 2,
    kDecimalMark = 4,
    kHeaderBytes = 8,
    kLineKey = 16,
    kCount = 32,
    kTerminator = 64,
    kFields = 128,  ///< A separator, or a header of lines.
    kCells = 256,   ///< A quote, an escape, a missing value or a format of dates.
    kList = 512,
    kRowGroups = 1024,
  };
};

/// What a Layout asks of its format, as plain data.
struct FormatRequest {
  u64 record_size = 0;
  std::vector<Key> keys;
  std::vector<LineKey> line_keys;
  std::vector<Column> columns;
  std::optional<char> separator;
  std::optional<char> decimal_mark;
  HeaderRule header;
  bool states_header_lines = false;  ///< Whether the caller set `header.lines`, even to 0.
  u64 random_seed = 0;
  bool keeps_ties = false;  ///< Whether lines whose keys tie stay in input order.
  bool counts = false;
  bool reverses = false;
  bool shuffles = false;
  std::optional<char> quote;  ///< This and `escape` are 0 for none.
  std::optional<char> escape;
  std::vector<std::string> nulls;
  std::string date_format;  ///< As `expand_date_format` returns it.
  std::vector<std::string> list;
  Layout::Preset preset = Layout::Preset::kBed;
};

}  // namespace gpusort
