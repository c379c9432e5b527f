#include "format/csv/csv_format.hpp"

#include <algorithm>

#include "base/mention.hpp"
#include "format/csv/columns.hpp"
#include "format/csv/errors.hpp"
#include "format/detect.hpp"
#include "format/long_record.hpp"
#include "format/row_errors.hpp"

namespace gpusort {
namespace {

CsvRequest csv_request_of(const FormatRequest& request) {
  return {request.columns, request.separator, request.decimal_mark,
          request.states_header_lines ? std::optional(request.header.lines) : std::nullopt};
}

void refuse_binary(Input& input) {
  if (!looks_binary(input.peek(kProbeBytes))) return;
  input.refuse("it looks binary; " + mention(Setting::kKey) + " needs " +
               mention(Setting::kRecordSize) + " for such records, or " +
               mention(Setting::kFormat, "csv") + " if it is text");
}

class CsvPreamble final : public Preamble {
 public:
  CsvPreamble(const FormatRequest& request, u64 host_budget)
      : request_(csv_request_of(request)), rule_(request.header), host_budget_(host_budget) {
    rule_.lines = 0;  // The header's rows are rows of CSV, which may span lines.
  }

  Entry take_first(Input& input, bool is_only) override {
    CsvRequest request = request_;
    header_ = take_prologue(input, request);
    const CsvDialect dialect = sample(input, kCsvSampleBytes, request, header_.lines);
    settle_keys(input, dialect, is_only);
    names_ = dialect.names();
    return take_rows(input, dialect, header_);
  }

  Entry take_later(Input& input) override {
    CsvRequest request = request_;
    request.format = schema_.format;
    request.names = names_;
    Header own = take_prologue(input, request);
    const u64 bytes = has_seen_rows_ ? kProbeBytes + 2 * header_.bytes.size() : kCsvSampleBytes;
    const CsvDialect dialect = sample(input, bytes, request, own.lines);
    if (!dialect.sample.rows().empty() && dialect.names() != names_) {
      input.refuse(
          "its header is not the first input's; inputs must have the same columns, delimiter "
          "and line ends");
    }
    if (!has_seen_rows_ && !dialect.body().empty()) settle_keys(input, dialect, /*is_only=*/false);
    return take_rows(input, dialect, own);
  }

  [[nodiscard]] Schema schema() const override { return schema_; }
  [[nodiscard]] std::vector<u8> header(u64 /*records*/) const override { return header_.bytes; }

 private:
  void settle_keys(const Input& input, const CsvDialect& dialect, bool is_only) {
    schema_ = naming(input, [&] {
      return compile_columns(dialect, request_, is_only && dialect.sample.is_complete());
    });
    has_seen_rows_ = !dialect.body().empty();
  }

  /// Takes all that comes before the rows.
  [[nodiscard]] Header take_prologue(Input& input, CsvRequest& request) const {
    HeaderRule rule = rule_;
    const CsvPrologue prologue = read_prologue(input.peek(kPageBytes));
    rule.bytes = std::max(rule.bytes, prologue.bytes);
    if (!request.delimiter) request.delimiter = prologue.delimiter;
    Header header = take_header(input, rule, host_budget_);
    header.lines += prologue.lines;
    return header;
  }

  /// Detects the dialect from the first `bytes`, or from more if the header reaches further.
  [[nodiscard]] CsvDialect sample(Input& input, u64 bytes, const CsvRequest& request,
                                  u64 lines_before) const {
    for (;; bytes *= 2) {
      const Bytes text = input.peek(bytes);
      const bool is_whole = text.size() < bytes;
      CsvDialect dialect = naming(input, [&] { return detect_dialect(text, is_whole, request); });
      if (dialect.has_header_rows(request) || (is_whole && dialect.sample.is_complete()))
        return dialect;
      const std::string place =
          row_place(input.name(), lines_before + dialect.sample.rows_seen() + 1);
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

  static Entry take_rows(Input& input, const CsvDialect& dialect, Header& header) {
    const std::string line_end = dialect.sample.line_end();
    if (!dialect.header) return {header.lines, line_end};
    const SampleRow& row = dialect.sample.rows()[*dialect.header];
    const Bytes bytes = input.peek(dialect.sample.bytes_through(row));
    header.bytes.insert(header.bytes.end(), bytes.begin(), bytes.end());
    header.lines += row.number;
    const Bytes end = as_bytes(missing_line_end(bytes.back(), line_end));
    header.bytes.insert(header.bytes.end(), end.begin(), end.end());
    input.skip(bytes.size());
    return {header.lines, line_end};
  }

  const CsvRequest request_;
  HeaderRule rule_;
  const u64 host_budget_;
  Schema schema_;
  std::vector<std::string> names_;
  bool has_seen_rows_ = false;
  Header header_;
};

}  // namespace

constexpr Format kCsvFormat{
    .id = Layout::Format::kCsv,
    .name = "CSV",
    .modifiers =
        Modifier::kColumn | Modifier::kDecimalMark | Modifier::kHeaderBytes | Modifier::kFields,
    .is_text = true,
    .implied_by = Modifier::kColumn | Modifier::kDecimalMark,
    .check_implied = refuse_binary,
    .make_preamble = make_preamble_of<CsvPreamble>,
    .samples_records = true,
    .splits_anywhere = false,  // Any newline may lie within quotes.
    .line_end = [](const FormatRequest& request,
                   Bytes head) { return guess_line_end(head, request.separator); },
    .throw_bad_value = throw_bad_cell,
    .throw_unfinished = throw_unclosed_quote,
};

}  // namespace gpusort
