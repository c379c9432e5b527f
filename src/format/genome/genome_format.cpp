#include "format/genome/genome_format.hpp"

#include <algorithm>
#include <set>

#include "base/mention.hpp"
#include "codec/utf16.hpp"
#include "format/detect.hpp"
#include "format/genome/presets.hpp"
#include "format/key_values.hpp"
#include "keys/genome_encoder.hpp"

namespace gpusort {
namespace {

using Lines = GenomePreset::Lines;

constexpr RecordFormat kLineFormat{
    .boundary = Boundary::kUnquotedTerminator, .delimiter = '\t', .quote = 0};

std::string excerpt(ByteView text) {
  constexpr u32 kShownBytes = 60;
  return '\'' + printable(as_text({text.data, std::min(text.size, kShownBytes)})) +
         (text.size > kShownBytes ? "...'" : "'");
}

Lines lines_of(std::string_view text) {
  Lines lines;
  if (text.starts_with(kUtf8Mark)) text.remove_prefix(kUtf8Mark.size());
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;
       text.remove_prefix(end + 1)) {
    lines.emplace_back(text.substr(0, end));
    if (lines.back().ends_with('\r')) lines.back().pop_back();
  }
  return lines;
}

class GenomePreamble final : public Preamble {
 public:
  GenomePreamble(const FormatRequest& request, u64 host_budget)
      : request_(request), preset_(preset_of(request.preset)), host_budget_(host_budget) {
    if (request.reverses || request.separator.value_or('\t') != '\t')
      throw_invalid_argument(mention(Setting::kPreset) + " sets the separator and the direction");
  }

  Entry take_first(Input& input, bool /*is_only*/) override {
    original_ = take_own_header(input);
    Lines lines = lines_of(as_text(original_.bytes));
    sequences_ = sequences_in(lines);
    facts_ = facts_in(lines);
    compile();
    check_first_lines(input);

    const Lines unmarked = lines;
    if (!lines.empty()) preset_.mark_sorted(lines, request_.list);
    if (lines != unmarked) {
      const std::string line_end = as_text(original_.bytes).ends_with("\r\n") ? "\r\n" : "\n";
      for (const std::string& line : lines) marked_ += line + line_end;
    }
    return {original_.lines, "\n"};
  }

  Entry take_later(Input& input) override {
    const Header own = take_own_header(input);
    const Lines lines = lines_of(as_text(own.bytes));
    if (lines.empty()) return {own.lines, "\n"};
    if (sequences_in(lines) != sequences_)
      input.refuse(
          "its header lists other sequences than the first input's, or in another order; give all "
          "inputs the same list");
    if (facts_in(lines) != facts_)
      input.refuse(std::string("its samples, columns or sequences' lengths are not the first "
                               "input's; merge such files with a tool for ") +
                   preset_.name);
    compare_headers(input, original_.bytes, own.bytes);
    return {own.lines, "\n"};
  }

  [[nodiscard]] Schema schema() const override { return schema_; }

  [[nodiscard]] std::vector<u8> header(u64 /*records*/) const override {
    return marked_.empty() ? original_.bytes : std::vector<u8>(marked_.begin(), marked_.end());
  }

  [[nodiscard]] std::vector<Forecast::Detail> details() const override {
    std::vector<Forecast::Detail> details = {
        {"header", std::to_string(original_.lines) + " lines"}};
    const char* order = !request_.list.empty() ? "as listed"
                        : schema_.list.empty() ? "in byte order"
                                               : "in the header's order";
    for (const GenomeKey& key : preset_.keys) {
      details.push_back({"key " + std::to_string(details.size()),
                         "column " + std::to_string(key.column + 1) + " '" + key.name +
                             "': " + (key.is_position ? "positions" : order)});
    }
    return details;
  }

 private:
  [[nodiscard]] Header take_own_header(Input& input) const {
    const std::string_view start = as_text(input.peek(kProbeBytes));
    if (start.find('\r') < start.find('\n') - 1 && start.find('\r') + 1 < start.size())
      input.refuse("its lines end in CR alone; convert the line ends to LF");
    HeaderRule rule = request_.header;
    rule.prefixes.insert(rule.prefixes.end(), preset_.prefixes.begin(), preset_.prefixes.end());
    if (start.starts_with(kUtf8Mark)) rule.bytes = kUtf8Mark.size();
    return take_header(input, rule, host_budget_);
  }

  [[nodiscard]] Lines sequences_in(const Lines& header) const {
    Lines names;
    for (const std::string& line : header) {
      if (const std::string_view name = preset_.sequence_in(line); !name.empty())
        names.emplace_back(name);
    }
    return names;
  }

  [[nodiscard]] std::set<std::string> facts_in(const Lines& header) const {
    std::set<std::string> facts;
    for (const std::string& line : header) {
      if (const std::string_view fact = preset_.fact_in(line); !fact.empty())
        facts.insert(std::string(preset_.sequence_in(line)).append(" ").append(fact));
    }
    return facts;
  }

  void compile() {
    const bool follows_header = request_.list.empty() && preset_.follows_header;
    schema_ = {.format = kLineFormat,
               .encoder = Encoder::kGenome,
               .syntax = kLineFormat.syntax(),
               .nulls = make_word_table(preset_.last_names),
               .list = make_word_table(follows_header ? sequences_ : request_.list)};
    for (const GenomeKey& key : preset_.keys) {
      schema_.parts.push_back(
          {.cell = {.column = key.column,
                    .type = key.is_position ? Column::Type::kNumber : Column::Type::kListed}});
      schema_.column_names.emplace_back(key.name);
    }
  }

  /// A list for "chr1" is a common mistake with a file that says "1".
  void check_first_lines(Input& input) {
    const KeySpec spec = schema_.key_spec();
    std::string stranger;
    bool has_listed = schema_.list.empty();
    for_each_record(kLineFormat, input.peek(kProbeBytes), [&](ByteView line) {
      const ByteCursor name{
          GenomeEncoder::field(Fields(line, spec.syntax), preset_.keys.front().column)};
      has_listed = has_listed || spec.list.rank_of(name) != WordTable::kAbsent;
      if (stranger.empty() && spec.nulls.rank_of(name) == WordTable::kAbsent)
        stranger = excerpt(name.text);
    });
    if (!has_listed && !stranger.empty())
      note(input, "its first lines have no sequence that is listed; those such as " + stranger +
                      " follow the listed ones, in byte order");
  }

  const FormatRequest& request_;
  const GenomePreset& preset_;
  const u64 host_budget_;
  Header original_;
  std::string marked_;  // Empty if the header stays as it is.
  Lines sequences_;
  std::set<std::string> facts_;
  Schema schema_;
};

[[noreturn]] void throw_bad_line(const Schema& schema, ByteView line, const std::string& place) {
  const auto refuse = [&](const std::string& fault) {
    throw Error(ErrorCode::kBadInput, place + ": " + fault);
  };
  if (line[0] == '#' || line[0] == '@' || line[0] == '>')
    refuse(excerpt(line) + " is no record; move it to the header, or remove it");
  const Fields fields(line, schema.syntax);
  for (std::size_t i = 0; i < schema.parts.size(); ++i) {
    const CellField& key = schema.parts[i].cell;
    const ByteView text = GenomeEncoder::field(fields, key.column);
    const std::string name =
        "field " + std::to_string(key.column + 1) + ", " + schema.column_names[i];
    if (text.size == 0)
      refuse(excerpt(line) + " lacks " + name +
             "; check the preset, and that tabs separate the fields");
    if (key.type == Column::Type::kNumber && !GenomeEncoder::is_position(text)) {
      refuse(name + ": " + excerpt(text) +
             " is not a position; correct it, or keep a line of names on top with " +
             mention(Setting::kHeaderLines, "1"));
    }
  }
  throw_internal_error("the host finds the bad value that the backend did");
}

}  // namespace

constexpr Format kGenomeFormat{
    .id = Layout::Format::kGenome,
    .name = "genome files",
    .modifiers = Modifier::kFields | Modifier::kList,
    .is_text = true,
    .make_preamble = make_preamble_of<GenomePreamble>,
    .key_values = cell_key_values,
    .splits_anywhere = true,
    .line_end = [](const FormatRequest& /*request*/, Bytes /*head*/) { return std::string("\n"); },
    .throw_bad_value = throw_bad_line,
};

}  // namespace gpusort
