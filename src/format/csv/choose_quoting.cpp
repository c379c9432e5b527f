#include "format/csv/choose_quoting.hpp"

#include <algorithm>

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

}  // namespace

CsvSample sample_with_fitting_quotes(Bytes text, bool is_whole, RecordFormat format,
                                     const CsvRequest& request) {
  CsvSample standard(text, is_whole, format);
  const bool is_clean = standard.has_clean_quotes();
  const auto quote = static_cast<char>(format.quote);
  if (request.escape || quote == 0 || (is_clean && is_regular(standard))) return standard;

  if (format.delimiter != '\\' &&
      as_text(text).find(std::string{'\\', quote}) != std::string_view::npos) {
    RecordFormat escaping = format;
    escaping.escape = '\\';
    CsvSample escaped(text, is_whole, escaping);
    if (escaped.has_clean_quotes() && (!is_clean || is_regular(escaped))) return escaped;
  }
  if (format.delimiter == '\t' && !request.quote &&
      as_text(text).find(quote) != std::string_view::npos) {
    format.quote = 0;
    CsvSample bare(text, is_whole, format);
    if (is_regular(bare)) return bare;
  }
  return standard;
}

}  // namespace gpusort
