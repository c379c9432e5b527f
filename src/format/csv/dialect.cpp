#include "format/csv/dialect.hpp"

#include <algorithm>
#include <string_view>

#include "base/mention.hpp"
#include "codec/utf16.hpp"
#include "format/csv/choose_quoting.hpp"
#include "format/csv/errors.hpp"
#include "format/csv/header.hpp"
#include "format/csv/quoting.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"
#include "keys/row_fault.hpp"

namespace gpusort {
namespace {

constexpr std::string_view kDelimiters = "\t,;|";

/// Rows end in CR if the first does, and otherwise in LF, with or without a CR before it.
u8 find_terminator(Bytes text, const RecordFormat& format) {
  const QuoteScanner scanner{format, text.data()};
  Quoting state = Quoting::kOutside;
  for (u64 at = 0; at < text.size(); ++at) {
    if (text[at] == format.quote && format.quote != 0) state = scanner.after_quote(state, at);
    if (state == Quoting::kInside || (text[at] != '\r' && text[at] != '\n')) continue;
    const std::size_t next = as_text(text).find_first_not_of('\r', at);
    return next != std::string_view::npos && text[next] == '\n' ? '\n' : '\r';
  }
  return '\n';
}

/// Whether a space follows each delimiter of a row that has some.
bool spaces_follow_delimiters(const CsvSample& sample, const SampleRow& row) {
  Cells cells(row.content, sample.format().syntax());
  for (u32 column = 1; column < row.width; ++column) {
    const ByteView cell = cells.at(column);
    if (cell.size == 0 || cell[0] != ' ') return false;
  }
  return row.width > 1;
}

/// With no delimiter, the file has one column.
CsvDialect read_with(Bytes text, bool is_whole, std::optional<char> delimiter,
                     const CsvRequest& request) {
  RecordFormat format{.boundary = Boundary::kUnquotedTerminator,
                      .delimiter = static_cast<u8>(delimiter.value_or('\n')),
                      .quote = static_cast<u8>(request.quote.value_or('"')),
                      .escape = static_cast<u8>(request.escape.value_or(0))};
  if (format.escape == format.quote) format.escape = 0;  // Two quotes stand for one anyway.
  format.escapes_all = format.escape != 0;
  format.terminator = find_terminator(text, format);
  if (!delimiter) format.delimiter = format.terminator;
  while (true) {
    CsvDialect dialect{sample_with_fitting_quotes(text, is_whole, format, request)};
    find_header(dialect, request);
    const std::vector<SampleRow>& rows = dialect.sample.rows();
    if (format.skips_spaces || rows.empty() || delimiter == ' ' ||
        !spaces_follow_delimiters(dialect.sample, rows[dialect.header.value_or(0)])) {
      return dialect;
    }
    format.skips_spaces = true;
  }
}

/// How well a delimiter explains the file. Greater is better, and the default value means no fit.
struct Merit {
  bool has_the_names = false;
  double fitting_rows = 0;  ///< The share that has as many cells as the header.

  auto operator<=>(const Merit&) const = default;
};

bool header_has_the_names(const CsvDialect& dialect, const CsvRequest& request) {
  return has_the_names(dialect.names(), request.columns);
}

Merit merit_of(const CsvDialect& dialect, const CsvRequest& request) {
  const CsvSample& sample = dialect.sample;
  if (sample.rows().empty()) return {};
  const auto usual = std::ranges::find(sample.rows(), sample.usual_width(), &SampleRow::width);
  const SampleRow& model = dialect.header
                               ? sample.rows()[dialect.rival_header.value_or(*dialect.header)]
                           : usual != sample.rows().end() ? *usual
                                                          : sample.rows().front();
  const u32 cells = model.cells + (dialect.has_row_names ? 1 : 0);
  if (cells < 2) return {};
  const auto fitting = std::ranges::count(sample.rows(), cells, &SampleRow::cells);
  return {header_has_the_names(dialect, request),
          static_cast<double>(fitting) / static_cast<double>(sample.rows().size())};
}

/// A row that ends in another way than the first would be taken as part of the next.
void refuse_mixed_line_ends(const CsvDialect& dialect) {
  TextSyntax syntax = dialect.sample.format().syntax();
  syntax.width = dialect.sample.usual_width();
  for (const SampleRow& row : dialect.sample.rows()) {
    if (find_row_fault(row.content, syntax) == RowFault::kOtherLineEnd)
      throw_row_fault(RowFault::kOtherLineEnd, "row " + std::to_string(row.number));
  }
}

CsvDialect choose_delimiter(Bytes text, bool is_whole, const CsvRequest& request) {
  std::optional<CsvDialect> best;
  Merit best_merit;
  std::optional<char> rival;
  std::optional<CsvDialect> unfinished;  // A dialect in which not even the first row ends.
  for (const char delimiter : kDelimiters) {
    if (as_text(text).find(delimiter) == std::string_view::npos || delimiter == request.quote ||
        delimiter == request.escape)
      continue;
    CsvDialect dialect = read_with(text, is_whole, delimiter, request);
    const Merit own = merit_of(dialect, request);
    if (dialect.sample.rows().empty()) {
      unfinished = std::move(dialect);
    } else if (own > best_merit) {
      best = std::move(dialect);
      best_merit = own;
      rival.reset();
    } else if (best && own == best_merit && best->sample.format().delimiter != '\t') {
      rival = delimiter;  // Values seldom hold tabs, so those win a tie.
    }
  }
  if (!best || !best_merit.has_the_names) {
    CsvDialect single = read_with(text, is_whole, std::nullopt, request);
    const bool is_named = header_has_the_names(single, request);
    if (!best && !is_named && unfinished) return std::move(*unfinished);
    if (!best || (is_named && (best_merit.fitting_rows <= 0.5 || single.header != best->header)))
      return single;
  }
  if (rival) {
    const auto chosen = static_cast<char>(best->sample.format().delimiter);
    throw Error(ErrorCode::kBadInput, std::string("the delimiter may be '") + chosen + "' or '" +
                                          *rival + "'; say which with " +
                                          mention(Setting::kSeparator));
  }
  return std::move(*best);
}

}  // namespace

CsvPrologue read_prologue(Bytes bytes) {
  std::string_view text = as_text(bytes);
  CsvPrologue prologue;
  if (text.starts_with(kUtf8Mark)) text.remove_prefix(kUtf8Mark.size());
  const std::size_t end = text.find_first_of("\r\n");
  std::string_view line = text.substr(0, end);
  if (line.size() == 7 && line.front() == '"' && line.back() == '"') line = line.substr(1, 5);
  if (end != std::string_view::npos && line.size() == 5 &&
      (line.starts_with("sep=") || line.starts_with("SEP="))) {
    prologue = {.lines = 1, .delimiter = line.back()};
    text.remove_prefix(end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
  }
  prologue.bytes = bytes.size() - text.size();
  return prologue;
}

std::string guess_line_end(Bytes text, std::optional<char> delimiter) {
  const CsvPrologue prologue = read_prologue(text);
  text = text.first(std::min<u64>(text.size(), kCsvSampleBytes)).subspan(prologue.bytes);
  const std::size_t first = as_text(text).find_first_of(kDelimiters);
  if (!delimiter)
    delimiter = prologue.delimiter.value_or(first < text.size() ? as_text(text)[first] : ',');
  return read_with(text, /*is_whole=*/false, delimiter, {.header_rows = 0}).sample.line_end();
}

CsvDialect detect_dialect(Bytes text, bool is_whole, const CsvRequest& request) {
  const char quote = request.quote.value_or('"');
  if (request.delimiter && (request.delimiter == '\r' || request.delimiter == '\n' ||
                            (request.delimiter != '\0' && (request.delimiter == quote ||
                                                           request.delimiter == request.escape)))) {
    throw Error(ErrorCode::kInvalidArgument,
                "a quote, an escape or a line end cannot be the delimiter");
  }
  if (request.format) {
    CsvDialect dialect{CsvSample(text, is_whole, *request.format)};
    find_header(dialect, request);
    refuse_mixed_line_ends(dialect);
    return dialect;
  }
  CsvDialect dialect = request.delimiter ? read_with(text, is_whole, request.delimiter, request)
                                         : choose_delimiter(text, is_whole, request);
  refuse_mixed_line_ends(dialect);
  if (dialect.rival_header) {
    throw Error(ErrorCode::kBadInput,
                "the header may be row " + std::to_string(dialect.sample.rows().front().number) +
                    " or row " +
                    std::to_string(dialect.sample.rows()[*dialect.rival_header].number) +
                    "; say which with " + mention(Setting::kHeaderLines, "N") + ", or give " +
                    mention(Setting::kKey) + " a name");
  }
  return dialect;
}

}  // namespace gpusort
