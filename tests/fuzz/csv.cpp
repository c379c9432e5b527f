// The input is a line of settings, a line of columns, and then a CSV file.
#include <string>

#include "format/csv/columns.hpp"
#include "format/csv/notes.hpp"
#include "format/record_ends.hpp"
#include "format/record_splitter.hpp"
#include "records.hpp"

namespace gpusort::fuzz {
namespace {

/// One character each, in this order, where '-' or none means the default.
struct Settings {
  enum Place { kDelimiter, kDecimalMark, kHeaderRows, kIsPartial, kPieceBytes, kQuote, kEscape };

  std::string_view line;

  [[nodiscard]] std::optional<char> at(Place place) const {
    return place < line.size() && line[place] != '-' ? std::optional(line[place]) : std::nullopt;
  }
};

CsvRequest request_of(const Settings& settings, std::vector<Column> columns) {
  const auto byte_at = [&](Settings::Place place) {
    const std::optional<char> byte = settings.at(place);
    return byte && (is_blank(*byte) || byte == '\r') ? '\0' : byte;
  };
  CsvRequest request{.columns = std::move(columns),
                     .delimiter = settings.at(Settings::kDelimiter),
                     .quote = byte_at(Settings::kQuote),
                     .escape = byte_at(Settings::kEscape)};
  if (const auto digit = settings.at(Settings::kHeaderRows)) request.header_rows = *digit & 7;
  return request;
}

/// Where the last whole row ends, as found piece by piece.
u64 end_of_rows(std::string_view text, const RecordFormat& format, u64 piece_bytes) {
  RecordEnds ends(format);
  u64 last_end = 0;
  for (u64 at = 0; at < text.size(); at += piece_bytes) {
    const std::vector<u8> piece = with_slack(text.substr(at, piece_bytes), '"');
    const u64 end = ends.last_end(Bytes(piece).first(piece.size() - kReadSlack));
    if (end > 0) last_end = at + end;
  }
  return last_end;
}

void test_rows(std::string_view text, const Schema& schema, u64 piece_bytes) {
  const std::vector<u8> padded = with_slack(text, '"');
  const u64 end = end_of_rows(text, schema.format, piece_bytes);
  require(end == whole_record_bytes(schema.format, Bytes(padded).first(text.size())),
          "rows do not depend on the pieces");
  RecordSplitter splitter(schema.format, Bytes(padded).first(end));
  const KeySpec spec = schema.key_spec();
  while (const std::optional<ByteView> content = splitter.next()) {
    const std::string_view row = as_text({content->data, content->size});
    require(key_of(spec, row, '"') == key_of(spec, row, '1'), "a key depends only on its row");
  }
  require(!splitter.is_within_record(), "the splitter finds the same last row");
}

/// A later input is read with what the first has settled.
void test_as_later_input(Bytes text, CsvRequest request, const CsvDialect& first) {
  request.format = first.sample.format();
  request.names = first.names();
  accepts([&] { return detect_dialect(text, true, request); });
}

}  // namespace

void test(std::string_view input) {
  const Settings settings{take_until(input, "\n")};
  CsvRequest request = request_of(settings, take_columns(input));
  const CsvPrologue prologue = read_prologue(as_bytes(input));
  require(prologue.bytes <= input.size(), "a prologue lies within its file");
  input.remove_prefix(prologue.bytes);
  if (!request.delimiter) request.delimiter = prologue.delimiter;

  const Bytes text = as_bytes(input);
  const bool is_whole = !settings.at(Settings::kIsPartial);
  const auto dialect = unless_refused([&] { return detect_dialect(text, is_whole, request); });
  if (!dialect) return;
  test_as_later_input(text, request, *dialect);

  const bool is_all = dialect->sample.is_complete();
  FormatRequest asked{.columns = request.columns};
  if (const auto mark = settings.at(Settings::kDecimalMark))
    asked.decimal_mark = mark == ',' ? ',' : '.';
  auto schema = unless_refused([&] { return compile_columns(*dialect, asked, is_all); });
  if (schema) std::ignore = review_keys(*dialect, *schema);
  const auto piece_bytes = static_cast<u8>(settings.at(Settings::kPieceBytes).value_or(6));
  if (schema) test_rows(input, *schema, piece_bytes + 1);
}

}  // namespace gpusort::fuzz
