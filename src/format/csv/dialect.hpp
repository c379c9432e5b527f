// How a CSV file is written, and where its header is, judged by its start.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/csv/sample.hpp"
#include "gpusort/column.hpp"

namespace gpusort {

/// What the user has said about a CSV file.
struct CsvRequest {
  std::vector<Column> columns;  ///< None means all.
  std::optional<char> delimiter;
  /// The number of header rows, of which the last has the names. Detected if not set.
  std::optional<u64> header_rows;
  std::optional<char> quote;  ///< This and `escape` are 0 for none.
  std::optional<char> escape;
  /// The last line that was taken off for its prefix, if any. It may have the columns' names.
  std::optional<std::string> comment;
  /// `format` and `names` are set if an earlier input has settled them.
  std::optional<RecordFormat> format;
  std::vector<std::string> names;
};

/// What comes before a file's rows: a byte-order mark, and a line such as "sep=;".
struct CsvPrologue {
  u64 bytes = 0;
  u64 lines = 0;
  std::optional<char> delimiter;
};
[[nodiscard]] CsvPrologue read_prologue(Bytes text);

struct CsvDialect {
  CsvSample sample;
  std::optional<std::size_t> header;  ///< An index into the sample's rows.
  /// Set if the header could equally be the first row or this one.
  std::optional<std::size_t> rival_header;
  bool has_row_names =
      false;  ///< Whether each row starts with a cell that the header has no name for.
  bool header_may_be_data = false;
  bool data_may_be_header = false;
  std::vector<std::string> comment_names;  ///< For a file whose first row is data.

  [[nodiscard]] std::vector<std::string> names() const {
    return header ? sample.values(sample.rows()[*header]) : comment_names;
  }

  /// Whether the sample reaches past the header.
  [[nodiscard]] bool has_header_rows(const CsvRequest& request) const {
    return !sample.rows().empty() && sample.rows_seen() >= request.header_rows.value_or(0);
  }
  void for_each_row_of_body(const std::function<void(ByteView)>& visit) const {
    sample.for_each_row(header ? *header + 1 : 0, visit);
  }
  [[nodiscard]] std::span<const SampleRow> body() const {
    return std::span(sample.rows()).subspan(header ? *header + 1 : 0);
  }
};

/// Guesses the line end of a file that starts with `text`, which may be too short for
/// `detect_dialect`.
[[nodiscard]] std::string guess_line_end(Bytes text, std::optional<char> delimiter);

/// `text` follows the prologue. Throws Error, without the file's name, where it is ambiguous.
[[nodiscard]] CsvDialect detect_dialect(Bytes text, bool is_whole, const CsvRequest& request);

}  // namespace gpusort
