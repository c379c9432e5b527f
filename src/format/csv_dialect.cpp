#include "format/csv_dialect.hpp"

#include <algorithm>
#include <string_view>
#include <tuple>

#include "codec/utf16.hpp"
#include "format/csv_columns.hpp"
#include "format/quoting.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"
#include "keys/csv_encoder.hpp"

namespace gpusort {
namespace {

constexpr std::string_view kDelimiters = "\t,;|";
constexpr std::size_t kMaxTitleRows = 100;

/// Rows end in CR if the first does, and otherwise in LF, with or without a CR before it.
u8 find_terminator(Bytes text, u8 delimiter) {
  const QuoteScanner scanner{{.is_csv = true, .delimiter = delimiter}, text.data()};
  Quoting state = Quoting::kOutside;
  for (u64 at = 0; at < text.size(); ++at) {
    if (text[at] == '"') state = scanner.after_quote(state, at);
    if (state == Quoting::kInside || (text[at] != '\r' && text[at] != '\n')) continue;
    const std::size_t next = as_text(text).find_first_not_of('\r', at);
    return next != std::string_view::npos && text[next] == '\n' ? '\n' : '\r';
  }
  return '\n';
}

/// A small number is rather a column's place, and a cell that matches it proves nothing.
bool is_surely_a_name(const Column& column) {
  return column_number(column).value_or(kUnlimited) > kMaxKeys;
}

class HeaderFinder {
 public:
  HeaderFinder(const CsvSample& sample, const CsvRequest& request)
      : sample_(sample), rows_(sample.rows()), request_(request) {}

  void find(CsvDialect& dialect) const {
    if (rows_.empty() || request_.header_rows == 0U) return;
    if (request_.header_rows) {
      const auto later =
          std::ranges::upper_bound(rows_, *request_.header_rows, {}, &SampleRow::number);
      dialect.header = std::max<std::ptrdiff_t>(later - rows_.begin(), 1) - 1;
      return;
    }
    const std::size_t last = std::min(rows_.size() - 1, kMaxTitleRows);
    std::size_t first = 0;
    while (first < last && may_be_title(first)) ++first;
    dialect.header = find_by_names(first, last);
    if (dialect.header) return;
    dialect.header = has_values(first) ? 0 : first;
    if (first > 0 && !wants_names() && !is_surely_the_header(first)) dialect.rival_header = first;
  }

  /// Whether some column is asked for by name, and the row has all that are.
  [[nodiscard]] bool has_the_names(std::size_t row) const {
    const std::vector<std::string> names = sample_.values(rows_[row]);
    bool any = false;
    for (const Column& column : request_.columns) {
      const bool is_named = has_name(names, column);
      if (!is_named && !column_number(column)) return false;
      any = any || (is_named && is_surely_a_name(column));
    }
    return any;
  }

 private:
  [[nodiscard]] bool wants_names() const {
    return std::ranges::any_of(request_.columns, is_surely_a_name);
  }

  /// `first` is the first row that is no title. But where rows are few, titles set the usual width,
  /// so a later row will do that is wider than all before it.
  [[nodiscard]] std::optional<std::size_t> find_by_names(std::size_t first,
                                                         std::size_t last) const {
    for (std::size_t row = 0; row <= last && !request_.names.empty(); ++row) {
      if (sample_.values(rows_[row]) == request_.names) return row;
    }
    for (std::size_t row = first + 1; row-- > 0;) {
      if (has_the_names(row)) return row;
    }
    u32 widest = 0;
    for (std::size_t row = 0; row <= last; widest = std::max(widest, rows_[row++].width)) {
      if (rows_[row].width > widest && has_the_names(row)) return row;
    }
    return std::nullopt;
  }

  /// For a row under titles: it is set off from them, or differs from the data in having no values.
  [[nodiscard]] bool is_surely_the_header(std::size_t row) const {
    if (rows_[row].number > rows_[row - 1].number + 1) return !has_values(row);
    const std::size_t end = std::min(rows_.size(), row + kMaxTitleRows);
    std::size_t next = row;
    while (next < end && !has_values(next)) ++next;
    return next > row && (next < end || row + 1 == end);
  }

  [[nodiscard]] bool may_be_title(std::size_t index) const {
    const SampleRow& row = rows_[index];
    if (is_sparse(row, sample_.usual_width())) return true;
    const bool is_narrow = row.width < sample_.usual_width();
    const bool stands_apart = rows_[index + 1].number > row.number + 1;
    if (!wants_names()) return is_narrow && stands_apart;
    return !has_the_names(index) &&
           (is_narrow || stands_apart || row.filled < row.width || row.content[0] == '#');
  }

  /// Whether a row has a number or a date, as headers seldom do.
  [[nodiscard]] bool has_values(std::size_t row) const {
    Cells cells(rows_[row].content, sample_.format().syntax());
    bool unclear = false;
    for (u32 column = 0; cells.seek(column); ++column) {
      CellCursor value(cells.at(column));
      value.trim();
      if (read_cell_number(value.raw(), Reading::kUnsettled, unclear).is_valid ||
          read_cell_date(value.raw(), Reading::kUnsettled, unclear).is_valid) {
        return true;
      }
    }
    return false;
  }

  const CsvSample& sample_;
  const std::vector<SampleRow>& rows_;
  const CsvRequest& request_;
};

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
  RecordFormat format{.terminator = find_terminator(text, delimiter.value_or('\n')),
                      .is_csv = true};
  format.delimiter = delimiter ? *delimiter : format.terminator;
  while (true) {
    CsvDialect dialect{CsvSample(text, is_whole, format)};
    HeaderFinder(dialect.sample, request).find(dialect);
    const std::vector<SampleRow>& rows = dialect.sample.rows();
    if (format.skips_spaces || rows.empty() || delimiter == ' ' ||
        !spaces_follow_delimiters(dialect.sample, rows[dialect.header.value_or(0)])) {
      return dialect;
    }
    format.skips_spaces = true;
  }
}

/// How well a delimiter explains the file. The better is the greater, and all zeros is not at all.
std::tuple<bool, double> merit(const CsvDialect& dialect, const CsvRequest& request) {
  const CsvSample& sample = dialect.sample;
  const auto cells_of = [&](const SampleRow& row) {
    Cells cells(row.content, sample.format().syntax());
    u32 count = 1;
    while (cells.seek(count)) ++count;
    return count;
  };
  if (sample.rows().empty()) return {};
  const auto widest = std::ranges::find(sample.rows(), sample.usual_width(), &SampleRow::width);
  const u32 width =
      cells_of(dialect.header ? sample.rows()[dialect.rival_header.value_or(*dialect.header)]
               : widest != sample.rows().end() ? *widest
                                               : sample.rows().front());
  if (width < 2) return {};
  const auto fitting = std::ranges::count(sample.rows(), width, cells_of);
  return {dialect.header && HeaderFinder(sample, request).has_the_names(*dialect.header),
          static_cast<double>(fitting) / static_cast<double>(sample.rows().size())};
}

/// A row that ends in another way than the first would be taken as part of the next.
void refuse_mixed_line_ends(const CsvDialect& dialect) {
  const RecordFormat& format = dialect.sample.format();
  RecordFormat other = format;
  other.terminator = format.terminator == '\r' ? '\n' : '\r';
  for (const SampleRow& row : dialect.sample.rows()) {
    const Bytes content(row.content.data, row.content.size);
    const std::size_t end = as_text(content).find(static_cast<char>(other.terminator));
    if (end >= as_text(content).find_last_not_of('\r') && other.terminator == '\r') continue;
    if (end == std::string_view::npos ||
        QuoteScanner{format, content.data()}.after(Quoting::kOutside, 0, end) == Quoting::kInside) {
      continue;
    }
    // A stray CR within a row that has the usual cells is data.
    if (other.terminator == '\r' && row.width <= dialect.sample.usual_width()) continue;
    throw Error(
        ErrorCode::kBadInput,
        "row " + std::to_string(row.number) +
            ": some rows end in CR alone and others in LF; convert the line ends to one kind");
  }
}

CsvDialect choose_delimiter(Bytes text, bool is_whole, const CsvRequest& request) {
  std::optional<CsvDialect> best;
  std::tuple<bool, double> best_merit;
  std::optional<char> rival;
  std::optional<CsvDialect> unfinished;  // One in which not even the first row ends.
  for (const char delimiter : kDelimiters) {
    if (as_text(text).find(delimiter) == std::string_view::npos) continue;
    CsvDialect dialect = read_with(text, is_whole, delimiter, request);
    const std::tuple<bool, double> own = merit(dialect, request);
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
  if (!best || !std::get<bool>(best_merit)) {
    CsvDialect single = read_with(text, is_whole, std::nullopt, request);
    const bool is_named =
        single.header && HeaderFinder(single.sample, request).has_the_names(*single.header);
    if (!best && !is_named && unfinished) return std::move(*unfinished);
    if (!best ||
        (is_named && (std::get<double>(best_merit) <= 0.5 || single.header != best->header)))
      return single;
  }
  if (rival) {
    const auto chosen = static_cast<char>(best->sample.format().delimiter);
    throw Error(ErrorCode::kBadInput, std::string("the delimiter may be '") + chosen + "' or '" +
                                          *rival + "'; say which with -t");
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

bool is_sparse(const SampleRow& row, u32 usual_width) {
  const bool starts_empty = row.filled > 0 && row.filled + 1 == row.width;  // As over row names.
  return 2 * row.filled <= usual_width && !(starts_empty && row.width == usual_width);
}

CsvDialect detect_dialect(Bytes text, bool is_whole, const CsvRequest& request) {
  if (request.delimiter &&
      std::string_view("\"\r\n").find(*request.delimiter) != std::string_view::npos) {
    throw Error(ErrorCode::kInvalidArgument, "a quote or a line end cannot be the delimiter");
  }
  if (request.format) {
    CsvDialect dialect{CsvSample(text, is_whole, *request.format)};
    HeaderFinder(dialect.sample, request).find(dialect);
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
                    "; say which with --header N, or give --by a name");
  }
  return dialect;
}

}  // namespace gpusort
