#include "format/jsonl/jsonl_format.hpp"

#include "codec/utf16.hpp"
#include "format/csv/sample.hpp"
#include "format/detect.hpp"
#include "format/jsonl/errors.hpp"
#include "format/jsonl/paths.hpp"
#include "format/key_values.hpp"
#include "keys/json_scanner.hpp"

namespace gpusort {
namespace {

bool states_cells(const FormatRequest& request) {
  return request.separator || request.quote || request.escape;
}

std::string_view after_header(std::string_view text, const HeaderRule& rule) {
  if (text.starts_with(kUtf8Mark)) text.remove_prefix(kUtf8Mark.size());
  const auto starts_text = [&](const std::string& prefix) { return text.starts_with(prefix); };
  for (u64 line = 0;
       !text.empty() && (line < rule.lines || std::ranges::any_of(rule.prefixes, starts_text));
       ++line)
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return text;
}

/// A first line that is damaged still counts, so that it gets its error. A row of CSV whose first
/// cell is an object does not.
bool starts_with_object(const FormatRequest& request, Bytes head) {
  constexpr std::string_view kSpaces = " \t\r\n";
  // A caller who asks for no header means CSV, the only format that has one by default.
  if (request.states_header_lines && request.header.lines == 0) return false;
  std::string_view text = after_header(as_text(head), request.header);
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  if (request.columns.empty() || states_cells(request) || !text.starts_with('{')) return false;
  const std::size_t next = text.find_first_not_of(kSpaces, 1);
  if (next == std::string_view::npos || (text[next] != '"' && text[next] != '}')) return false;

  const std::string_view first = text.substr(0, text.find('\n'));
  const std::string line = std::string(first).append(kReadSlack, '\0');
  const JsonValue value =
      JsonScanner({as_bytes(line).data(), static_cast<u32>(first.size())}).find({&JsonPath::kEnd});
  return value.fault != JsonFault::kMoreText ||
         (line[value.fault_at] == '{' && line[value.fault_at - 1] != '\t');
}

std::string line_end_of(Bytes head) {
  const std::string_view text = as_text(head);
  return text.substr(0, text.find('\n') + 1).ends_with("\r\n") ? "\r\n" : "\n";
}

class JsonLinesPreamble final : public Preamble {
 public:
  JsonLinesPreamble(const FormatRequest& request, u64 host_budget)
      : request_(request), host_budget_(host_budget) {
    if (!states_cells(request)) return;
    throw_invalid_argument(mention(Setting::kSeparator) + ", " + mention(Setting::kQuote) +
                           " and " + mention(Setting::kEscape) + " cannot be used with JSON Lines");
  }

  Entry take_first(Input& input, bool is_only) override {
    header_ = take_own_header(input);
    return enter(input, header_, is_only);
  }

  Entry take_later(Input& input) override {
    const Header own = take_own_header(input);
    if (own.lines > 0) compare_headers(input, header_.bytes, own.bytes);
    return enter(input, own, /*is_only=*/false);
  }

  [[nodiscard]] Schema schema() const override { return schema_; }
  [[nodiscard]] std::vector<u8> header(u64 /*records*/) const override { return header_.bytes; }
  /// Release 0.1 read such a file as CSV.
  [[nodiscard]] u64 key_revision() const override { return 1; }

 private:
  [[nodiscard]] Header take_own_header(Input& input) const {
    HeaderRule rule = request_.header;
    if (rule.bytes == 0 && as_text(input.peek(kUtf8Mark.size())) == kUtf8Mark)
      rule.bytes = kUtf8Mark.size();
    return take_header(input, rule, host_budget_);
  }

  Entry enter(Input& input, const Header& header, bool is_only) {
    if (!has_seen_lines_) {
      const Bytes lines = input.peek(kCsvSampleBytes);
      schema_ = compile_paths(request_, lines, is_only && lines.size() < kCsvSampleBytes,
                              [&](const std::string& text) { note(input, text); });
      has_seen_lines_ = !lines.empty();
    }
    return {header.lines, line_end_of(input.peek(kProbeBytes))};
  }

  const FormatRequest& request_;
  const u64 host_budget_;
  Header header_;
  Schema schema_;
  bool has_seen_lines_ = false;
};

}  // namespace

constexpr Format kJsonLinesFormat{
    .id = Layout::Format::kJsonLines,
    .name = "JSON Lines",
    .modifiers = Modifier::kColumn | Modifier::kDecimalMark | Modifier::kHeaderBytes |
                 Modifier::kFields | Modifier::kCells | Modifier::kList | Modifier::kCount,
    .is_text = true,
    .claims = starts_with_object,
    .make_preamble = make_preamble_of<JsonLinesPreamble>,
    .samples_records = true,
    .key_values = json_key_values,
    .splits_anywhere = true,
    .line_end = [](const FormatRequest& /*request*/, Bytes head) { return line_end_of(head); },
    .record_name = "line",
    .throw_bad_value = throw_bad_json,
    .describe_odd_value = describe_odd_json,
};

}  // namespace gpusort
