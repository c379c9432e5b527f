#include "format/preamble.hpp"

#include <algorithm>

#include "format/csv/columns.hpp"
#include "format/csv/long_row.hpp"
#include "format/detect.hpp"
#include "format/npy/header.hpp"
#include "format/row_errors.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"

namespace gpusort {
namespace {

/// Puts the input's name in front of an Error from `parse`, which reads no file.
template <class Parse>
auto naming(const Input& input, const Parse& parse) {
  try {
    return parse();
  } catch (const Error& failure) {
    throw Error(failure.code(), printable(input.name()) + ": " + failure.what());
  }
}

class PlainPreamble final : public Preamble {
 public:
  PlainPreamble(const LayoutCompiler& layout, u64 host_budget)
      : layout_(layout), rule_(layout.header_rule()), host_budget_(host_budget) {}

  Entry take_first(Input& input, bool /*is_only*/) override {
    header_ = take_header(input, rule_, host_budget_);
    return entry(header_);
  }
  Entry take_later(Input& input) override { return entry(take_header(input, rule_, host_budget_)); }

  [[nodiscard]] Schema compile() const override { return layout_.compile(); }
  [[nodiscard]] std::vector<u8> header(u64 /*records*/) const override { return header_.bytes; }

 private:
  [[nodiscard]] Entry entry(const Header& header) const {
    return {header.lines, std::string(1, rule_.terminator)};
  }

  const LayoutCompiler& layout_;
  const HeaderRule rule_;
  const u64 host_budget_;
  Header header_;
};

class CsvPreamble final : public Preamble {
 public:
  CsvPreamble(const LayoutCompiler& layout, u64 host_budget)
      : layout_(layout), request_(layout.csv_request()), host_budget_(host_budget) {}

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

  [[nodiscard]] Schema compile() const override { return layout_.complete(schema_); }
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
    HeaderRule rule = layout_.header_rule();
    const CsvPrologue prologue = read_prologue(input.peek(kPageBytes));
    rule.bytes = std::max(rule.bytes, prologue.bytes);
    if (!request.delimiter) request.delimiter = prologue.delimiter;
    Header header = take_header(input, rule, host_budget_);
    header.lines += prologue.lines;
    return header;
  }

  /// Looks further than `bytes` if it takes that to see the header.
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

  /// Of the row that follows the whole ones of `sample`. It uses `input` up.
  static bool is_quote_unclosed_after(const CsvSample& sample, Input& input) {
    u64 seen = sample.rows().empty() ? 0 : sample.bytes_through(sample.rows().back());
    return has_unclosed_quote(sample.format(), {}, [&] {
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

  const LayoutCompiler& layout_;
  const CsvRequest request_;
  const u64 host_budget_;
  Schema schema_;
  std::vector<std::string> names_;
  bool has_seen_rows_ = false;
  Header header_;
};

class NpyPreamble final : public Preamble {
 public:
  NpyPreamble(const LayoutCompiler& layout, u64 host_budget)
      : layout_(layout), host_budget_(host_budget) {}

  Entry take_first(Input& input, bool is_only) override {
    first_ = std::make_unique<NpyHeader>(take(input));
    if (!is_only) first_->make_room();
    schema_ = naming(input, [&] { return first_->compile(layout_.columns()); });
    return enter(*first_);
  }

  Entry take_later(Input& input) override {
    const NpyHeader header = take(input);
    if (!header.has_rows_like(*first_))
      input.refuse("its dtype or its columns are not the first input's");
    return enter(header);
  }

  [[nodiscard]] Schema compile() const override { return layout_.complete(schema_); }
  [[nodiscard]] std::vector<u8> header(u64 records) const override {
    return first_->with_rows(records);
  }
  [[nodiscard]] std::optional<u64> stated_records() const override { return rows_; }
  [[nodiscard]] u64 key_revision() const override {
    return first_->has_dotted_namesake(layout_.columns()) ? 1 : 0;
  }

 private:
  [[nodiscard]] NpyHeader take(Input& input) const {
    const Bytes lead = input.peek(kNpyLeadBytes);
    const u64 size = naming(input, [&] { return NpyHeader::size_of(lead); });
    require_header_room(input, size, host_budget_);
    const Bytes bytes = input.peek(size);
    if (bytes.size() < size) input.refuse("the file ends within its NumPy header");
    NpyHeader header = naming(input, [&] { return NpyHeader(bytes); });
    input.skip(size);
    return header;
  }

  Entry enter(const NpyHeader& header) {
    rows_ += header.rows();
    return {.stated_bytes = header.rows() * header.row_bytes()};
  }

  const LayoutCompiler& layout_;
  const u64 host_budget_;
  std::unique_ptr<NpyHeader> first_;
  Schema schema_;
  u64 rows_ = 0;
};

}  // namespace

std::unique_ptr<Preamble> make_preamble(const LayoutCompiler& layout, u64 host_budget) {
  if (layout.format() == Layout::Format::kCsv)
    return std::make_unique<CsvPreamble>(layout, host_budget);
  if (layout.format() == Layout::Format::kNpy)
    return std::make_unique<NpyPreamble>(layout, host_budget);
  return std::make_unique<PlainPreamble>(layout, host_budget);
}

}  // namespace gpusort
