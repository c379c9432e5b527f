#include "format/csv/choose_quoting.hpp"

#include <algorithm>

#include "keys/row_fault.hpp"

namespace gpusort {
namespace {

/// Whether all rows have as many cells as the header. Titles may stand above it.
bool is_regular(const CsvSample& sample) {
  const std::vector<SampleRow>& rows = sample.rows();
  if (rows.empty()) return false;
  const u32 cells = rows.back().cells;
  const auto header =
      std::ranges::find_if(rows, [&](const SampleRow& row) { return row.cells >= cells; });
  return cells > 1 && header - rows.begin() <= std::ssize(rows) / 2 &&
         std::all_of(header, rows.end(), [&](const SampleRow& row) { return row.cells == cells; });
}

bool has(Bytes text, std::initializer_list<u8> bytes) {
  return !std::ranges::search(text, bytes).empty();
}

/// Spark and PHP escape only quotes, within quotes. MySQL also escapes delimiters and line ends.
std::optional<CsvSample> with_backslashes(Bytes text, bool is_whole, const CsvSample& standard) {
  RecordFormat format = standard.format();
  if (format.delimiter == '\\') return std::nullopt;
  format.escape = '\\';
  std::optional<CsvSample> within_quotes;
  if (has(text, {'\\', format.quote})) {
    CsvSample sample(text, is_whole, format);
    if (sample.has_clean_quotes() && is_regular(sample)) return sample;
    if (sample.has_clean_quotes() && !standard.has_clean_quotes())
      within_quotes = std::move(sample);
  }
  if (!is_regular(standard) &&
      (has(text, {'\\', format.terminator}) || has(text, {'\\', format.delimiter}))) {
    format.escapes_all = true;
    CsvSample sample(text, is_whole, format);
    if (sample.has_clean_quotes() && is_regular(sample)) return sample;
  }
  return within_quotes;
}

/// A file whose first row has a well-quoted cell is meant to have quoting.
bool starts_quoted(const CsvSample& sample) {
  if (sample.rows().empty()) return false;
  Cells cells(sample.rows().front().content, sample.format().syntax());
  for (u32 column = 0; cells.seek(column); ++column) {
    const ByteView quoted = cells.quoted_part();
    if (quoted.size > 0 && !cells.has_stray_quote() && find_byte(quoted, '\t') == quoted.size)
      return true;
  }
  return false;
}

std::optional<CsvSample> without_quoting(Bytes text, bool is_whole, const CsvSample& standard) {
  RecordFormat format = standard.format();
  if (format.delimiter != '\t' || !has(text, {format.quote}) || starts_quoted(standard))
    return std::nullopt;
  format.quote = 0;
  CsvSample sample(text, is_whole, format);
  return is_regular(sample) ? std::optional(std::move(sample)) : std::nullopt;
}

/// Two stray quotes can join rows into one that is well quoted.
bool fits(const CsvSample& sample) {
  TextSyntax syntax = sample.format().syntax();
  syntax.width = sample.usual_width();
  const auto is_joined = [&](const SampleRow& row) {
    return looks_like_several_rows(row.content, syntax);
  };
  return sample.has_clean_quotes() && is_regular(sample) &&
         std::ranges::none_of(sample.rows(), is_joined);
}

}  // namespace

CsvSample sample_with_fitting_quotes(Bytes text, bool is_whole, RecordFormat format,
                                     const CsvRequest& request) {
  CsvSample standard(text, is_whole, format);
  if (request.escape || format.quote == 0 || fits(standard)) return standard;
  std::optional<CsvSample> other = with_backslashes(text, is_whole, standard);
  if (!other && !request.quote) other = without_quoting(text, is_whole, standard);
  return std::move(other).value_or(std::move(standard));
}

}  // namespace gpusort
