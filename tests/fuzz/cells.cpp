// The input is a format of dates, and then a cell on each line. Each is read as every kind of
// value.
#include <arpa/inet.h>

#include <array>
#include <string>
#include <tuple>

#include "format/genome/presets.hpp"
#include "format/schema.hpp"
#include "records.hpp"

namespace gpusort::fuzz {
namespace {

ByteView view_of(const std::vector<u8>& bytes) {
  return {bytes.data(), static_cast<u32>(bytes.size())};
}

/// The parsers get no bytes to spare, so that the sanitizer sees any read past a cell's end.
void test_values(std::string_view text, const std::string& format) {
  const std::vector<u8> cell(text.begin(), text.end());
  const CellNumber plain = CellNumberReader(view_of(cell), '.', kNoUnit).read();
  const CellNumber amount = CellNumberReader(view_of(cell), '.', kAnyUnit).read();
  require(!plain.is_valid || (amount.is_valid && amount.unit == kNoUnit),
          "a plain number has no unit");
  require(!amount.is_valid || CellNumberReader(view_of(cell), '.', amount.unit).read().is_valid,
          "an amount is a number in its own unit");

  constexpr u64 kLatest = u64{1} << 39;
  const std::vector<u8> letters(format.begin(), format.end());
  for (const CellDate& date : {read_usual_date(view_of(cell), true, Reading::kFirst),
                               read_usual_date(view_of(cell), false, Reading::kSecond),
                               DateFormatReader(view_of(cell)).read(view_of(letters))}) {
    require(!date.is_valid || date.seconds < kLatest, "a moment fits its key");
  }

  const CellDate quick = read_iso_date(view_of(cell));
  const CellDate usual = read_usual_date(view_of(cell), true, Reading::kFirst);
  const auto fields_of = [](const CellDate& date) {
    return std::tuple(date.is_valid, date.kind, date.has_order, date.is_new_spelling, date.seconds);
  };
  require(!quick.is_valid || fields_of(quick) == fields_of(usual), "the shortcut changes no date");

  const CellAddress address = read_cell_address(view_of(cell));
  std::array<u8, 16> expected{};
  if (text.find('\0') == std::string_view::npos &&
      ::inet_pton(AF_INET6, std::string(text).c_str(), expected.data()) == 1)
    require(address.is_valid && std::ranges::equal(address.bytes, expected),
            "libc reads the same address");
}

void test_genome_files(const std::vector<std::string>& lines) {
  const std::vector<u32> table = make_word_table(lines);
  const Schema schema{.encoder = Encoder::kGenome,
                      .parts = {{}, {.cell = {.column = 1, .type = Column::Type::kNumber}}},
                      .syntax = {.separator = '\t', .has_separator = true},
                      .list = table};
  for (const std::string& line : lines) {
    const std::vector<u8> word(line.begin(), line.end());
    require(lines.at(WordTable{table.data()}.rank_of(ByteCursor{view_of(word)})) == line,
            "a word is in its table");
    require(key_of(schema.key_spec(), line, '\t') == key_of(schema.key_spec(), line, '1'),
            "a key depends only on its line");
  }
  for (const Layout::Preset id :
       {Layout::Preset::kVcf, Layout::Preset::kSam, Layout::Preset::kPairs}) {
    GenomePreset::Lines header = lines;
    std::ignore = preset_of(id).sequence_in(lines.front());
    preset_of(id).mark_sorted(header, {"b", "a"});
    const GenomePreset::Lines once = header;
    preset_of(id).mark_sorted(header, {"b", "a"});
    require(header == once, "a header that says it is sorted stays as it is");
  }
}

}  // namespace

void test(std::string_view input) {
  const std::string_view first = take_until(input, "\n");
  const std::string format = unless_refused([&] { return expand_date_format(first); }).value_or("");
  std::vector<std::string> lines;
  while (!input.empty()) test_values(lines.emplace_back(take_until(input, "\n")), format);
  if (!lines.empty()) test_genome_files(lines);
}

}  // namespace gpusort::fuzz
