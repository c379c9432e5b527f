#include "format/csv/csv_format.hpp"

#include <algorithm>

#include "base/mention.hpp"
#include "format/csv/columns.hpp"
#include "format/csv/details.hpp"
#include "format/csv/errors.hpp"
#include "format/csv/notes.hpp"
#include "format/detect.hpp"
#include "format/key_values.hpp"
#include "format/long_record.hpp"
#include "format/row_errors.hpp"

namespace gpusort {
namespace {

CsvRequest csv_request_of(const FormatRequest& request) {
  return {.columns = request.columns,
          .delimiter = request.separator,
          .header_rows =
              request.states_header_lines ? std::optional(request.header.lines) : std::nullopt,
          .quote = request.quote,
          .escape = request.escape};
}

/// The last line of `comments` without its prefix, unless a key's name has that prefix too.
std::string last_comment(std::string_view comments, const FormatRequest& request) {
  comments.remove_suffix(1);
  std::string_view line = comments.substr(comments.rfind('\n') + 1);
  for (const std::string& prefix : request.header.prefixes) {
    const auto has_prefix = [&](const Column& column) { return column.name.starts_with(prefix); };
    if (line.starts_with(prefix) && std::ranges::none_of(request.columns, has_prefix))
      line.remove_prefix(prefix.size());
  }
  return std::string(line);
}

void refuse_binary(Input& input) {
  if (!looks_binary(input.peek(kProbeBytes))) return;
  input.refuse("it looks binary; " + mention(Setting::kKey) + " needs " +
               mention(Setting::kRecordSize) + " for such records, or " +
               mention(Setting::kFormat, "csv") + " if it is text");
}

/// What ends the cell of a count. Rows of one cell have no delimiter, and get one that they lack.
u8 delimiter_for_counts(const RecordFormat& format, Bytes sample) {
  if (is_digit(format.delimiter))
    throw_invalid_argument("a count cannot go in front of cells that a digit separates");
  if (format.delimiter != format.terminator) return format.delimiter;
  for (const u8 delimiter : {',', '\t', ';'}) {
    if (std::ranges::find(sample, delimiter) == sample.end()) return delimiter;
  }
  return '|';
}

class CsvPreamble final : public Preamble {
 public:
  CsvPreamble(const FormatRequest& request, u64 host_budget)
      : asked_(request),
        request_(csv_request_of(request)),
        rule_(request.header),
        host_budget_(host_budget) {
    rule_.lines = 0;  // The header's rows are rows of CSV, which may span lines.
  }

  Entry take_first(Input& input, bool is_only) override {
    CsvRequest request = request_;
    header_ = take_prologue(input, request, comments_);
    CsvDialect dialect = sample(input, kCsvSampleBytes, request, header_.lines);
    if (dialect.sample.rows().empty() && request.comment)
      dialect = dialect_of_comment(input, request);
    if (dialect.header_may_be_data) {
      note(input, "the row that is taken for the header looks like data; if it is, give " +
                      mention(Setting::kHeaderLines, "0"));
    }
    if (dialect.data_may_be_header) {
      note(input, "the first row without a prefix is taken as data; give " +
                      mention(Setting::kHeaderLines, "1") + " if it is the header, or else " +
                      mention(Setting::kHeaderLines, "0"));
    }
    settle_keys(input, dialect, is_only);
    names_ = dialect.names();
    if (!dialect.header && !names_.empty()) header_place_ = "the last line with a prefix";
    if (!dialect.header && (!dialect.sample.rows().empty() || !names_.empty()))
      request_.header_rows = 0;
    first_name_ = printable(input.name());
    if (asked_.counts)
      count_delimiter_ = delimiter_for_counts(schema_.format, input.peek(kProbeBytes));
    const u64 before_rows = header_.bytes.size();
    const Entry entry = take_rows(input, dialect, header_, comments_);
    if (dialect.header) {
      name_counts(before_rows + dialect.sample.bytes_before(dialect.sample.rows()[*dialect.header]),
                  dialect.has_row_names);
    } else if (request.comment && !names_.empty()) {
      name_counts(before_rows - request.comment->size() - 1, dialect.has_row_names);
    }
    if (dialect.header) header_place_ = "row " + std::to_string(header_.lines);
    return entry;
  }

  Entry take_later(Input& input) override {
    CsvRequest request = request_;
    request.format = schema_.format;
    request.names = names_;
    std::vector<u8> comments;
    Header own = take_prologue(input, request, comments);
    const u64 bytes = has_seen_rows_ ? kProbeBytes + 2 * header_.bytes.size() : kCsvSampleBytes;
    const CsvDialect dialect = sample(input, bytes, request, own.lines);
    const std::vector<std::string> names = dialect.names();
    if ((dialect.header || (!names.empty() && !names_.empty() && request.header_rows == 0U)) &&
        names != names_) {
      input.refuse("its header is not that of " + first_name_ +
                   (std::ranges::is_permutation(names, names_)
                        ? ": the columns are in another order; put them in the same one"
                        : "; inputs must have the same columns, delimiter and line ends"));
    }
    if (!has_seen_rows_ && !dialect.body().empty()) settle_keys(input, dialect, /*is_only=*/false);
    const Entry entry = take_rows(input, dialect, own, comments);
    compare_headers(input, comments_, comments);
    return entry;
  }

  [[nodiscard]] Schema schema() const override {
    Schema schema = schema_;
    schema.format.delimiter = count_delimiter_.value_or(schema.format.delimiter);
    return schema;
  }
  [[nodiscard]] std::vector<u8> header(u64 /*records*/) const override { return header_.bytes; }
  [[nodiscard]] u64 key_revision() const override { return 1; }
  [[nodiscard]] std::vector<Forecast::Detail> details() const override {
    return describe_csv(schema_, header_place_);
  }

 private:
  /// Gives the counts, if there are any, a name in front of those that start at `offset` in the
  /// header.
  void name_counts(u64 offset, bool has_row_names) {
    if (!count_delimiter_) return;
    const std::string cells =
        "count" + std::string(has_row_names ? 2 : 1, static_cast<char>(*count_delimiter_));
    header_.bytes.insert(header_.bytes.begin() + static_cast<std::ptrdiff_t>(offset), cells.begin(),
                         cells.end());
  }

  void settle_keys(const Input& input, const CsvDialect& dialect, bool is_only) {
    schema_ = naming(input.name(), [&] {
      return compile_columns(dialect, asked_, is_only && dialect.sample.is_complete());
    });
    if (const auto text = asked_.separator ? std::nullopt : remark_on_widths(dialect))
      note(input, *text);
    for (const std::string& text : review_keys(dialect, schema_)) note(input, text);
    has_seen_rows_ = !dialect.body().empty();
  }

  /// For an input without rows, such as a VCF without variants.
  [[nodiscard]] static CsvDialect dialect_of_comment(const Input& input, CsvRequest request) {
    const std::string line = request.comment.value_or("") + '\n';
    request.header_rows = 0;
    const CsvDialect of_line =
        naming(input.name(), [&] { return detect_dialect(as_bytes(line), true, request); });
    request.format = of_line.sample.format();
    return detect_dialect({}, true, request);
  }

  /// Takes all that comes before the rows, and copies the lines with a prefix to `comments`.
  [[nodiscard]] Header take_prologue(Input& input, CsvRequest& request,
                                     std::vector<u8>& comments) const {
    HeaderRule rule = rule_;
    const CsvPrologue prologue = read_prologue(input.peek(kPageBytes));
    rule.bytes = std::max(rule.bytes, prologue.bytes);
    if (!request.delimiter) request.delimiter = prologue.delimiter;
    Header header = take_header(input, rule, host_budget_);
    comments.assign(header.bytes.begin() + static_cast<std::ptrdiff_t>(rule.bytes),
                    header.bytes.end());
    if (!comments.empty()) request.comment = last_comment(as_text(comments), asked_);
    header.lines += prologue.lines;
    return header;
  }

  /// Detects the dialect from the first `bytes`, or from more if the header reaches further.
  [[nodiscard]] CsvDialect sample(Input& input, u64 bytes, const CsvRequest& request,
                                  u64 lines_before) const {
    for (;; bytes *= 2) {
      const Bytes text = input.peek(bytes);
      const bool is_whole = text.size() < bytes;
      CsvDialect dialect =
          naming(input.name(), [&] { return detect_dialect(text, is_whole, request); });
      if (dialect.has_header_rows(request) || (is_whole && dialect.sample.is_complete()))
        return dialect;
      const std::string place = row_place({.format_id = Layout::Format::kCsv}, input.name(),
                                          lines_before + dialect.sample.rows_seen() + 1);
      if (is_whole) throw_unclosed_quote(place);
      if (dialect.sample.rows().empty() && request.header_rows == 0U) return dialect;
      try {
        require_header_room(input, bytes + 1, host_budget_);
      } catch (const Error&) {
        if (is_quote_unclosed_after(dialect.sample, input)) throw_unclosed_quote(place);
        throw;
      }
    }
  }

  /// Whether the row after the whole rows of `sample` has a quote that never closes. Consumes
  /// `input`.
  static bool is_quote_unclosed_after(const CsvSample& sample, Input& input) {
    u64 seen = sample.rows().empty() ? 0 : sample.bytes_through(sample.rows().back());
    return never_ends(sample.format(), [&] {
      input.skip(seen);
      const Bytes piece = input.peek(kProbeBytes);
      seen = piece.size();
      return piece;
    });
  }

  /// Adds the header's rows to `header`, and the titles above the names to `comments`.
  static Entry take_rows(Input& input, const CsvDialect& dialect, Header& header,
                         std::vector<u8>& comments) {
    const std::string line_end = dialect.sample.line_end();
    if (!dialect.header) return {header.lines, line_end};
    const SampleRow& row = dialect.sample.rows()[*dialect.header];
    const Bytes bytes = input.peek(dialect.sample.bytes_through(row));
    header.bytes.insert(header.bytes.end(), bytes.begin(), bytes.end());
    if (*dialect.header > 0) {
      const Bytes titles =
          bytes.first(dialect.sample.bytes_through(dialect.sample.rows()[*dialect.header - 1]));
      comments.insert(comments.end(), titles.begin(), titles.end());
    }
    header.lines += row.number;
    const Bytes end = as_bytes(missing_line_end(bytes.back(), line_end));
    header.bytes.insert(header.bytes.end(), end.begin(), end.end());
    input.skip(bytes.size());
    return {header.lines, line_end};
  }

  const FormatRequest& asked_;
  CsvRequest request_;
  HeaderRule rule_;
  const u64 host_budget_;
  Schema schema_;
  std::string first_name_;
  std::vector<std::string> names_;
  std::optional<u8> count_delimiter_;
  bool has_seen_rows_ = false;
  Header header_;
  std::vector<u8> comments_;
  std::string header_place_ = "none";
};

}  // namespace

constexpr Format kCsvFormat{
    .id = Layout::Format::kCsv,
    .name = "CSV",
    .modifiers = Modifier::kColumn | Modifier::kDecimalMark | Modifier::kHeaderBytes |
                 Modifier::kFields | Modifier::kCells | Modifier::kList | Modifier::kCount,
    .is_text = true,
    .implied_by = Modifier::kColumn | Modifier::kDecimalMark | Modifier::kCells | Modifier::kList,
    .check_implied = refuse_binary,
    .make_preamble = make_preamble_of<CsvPreamble>,
    .samples_records = true,
    .key_values = cell_key_values,
    .splits_anywhere = false,  // Any newline may lie within quotes.
    .line_end = [](const FormatRequest& request,
                   Bytes head) { return guess_line_end(head, request.separator); },
    .throw_bad_value = throw_bad_cell,
    .describe_odd_value = describe_odd_cell,
    .throw_unfinished = throw_unclosed_quote,
};

}  // namespace gpusort
