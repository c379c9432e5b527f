// CSV on both backends. tests/tools compares many more spellings with Python's modules.
#include <algorithm>

#include "support/support.hpp"

namespace gpusort::test {
namespace {

struct Row {
  std::string name;
  std::int64_t cents;
  std::string bytes;
};

std::string quoted(const std::string& value) {
  std::string cell = "\"";
  for (const char byte : value) cell.append(byte == '"' ? 2 : 1, byte);
  return cell + '"';
}

/// Quotes, delimiters and line ends stand everywhere that they may.
std::vector<Row> draw_rows(Random& random, u64 count, u64 longest_note) {
  std::vector<Row> rows;
  while (rows.size() < count) {
    const bool is_bare = random.one_in(2);
    const std::string name = 'n' + random.text(random.below(4), is_bare ? "ab\"" : "a\",\n");
    const std::int64_t cents = static_cast<std::int64_t>(random.below(4000)) - 2000;
    const std::string amount = std::to_string(cents) + "e-2";
    const std::string note =
        quoted(random.text(random.below(random.one_in(50) ? longest_note : 20), "xy\",\r\n"));
    rows.push_back(
        {name, cents,
         join({note, is_bare ? name : quoted(name)}, ",").append(amount).append("\r\n")});
  }
  return rows;
}

std::string file_of(const std::vector<Row>& rows) {
  std::string text = "note,name,amount\r\n";
  for (const Row& row : rows) text += row.bytes;
  return text;
}

Layout by_name_and_amount() {
  return Layout::csv()
      .separator(',')
      .by(Column::parse("name:text"))
      .by(Column::parse("amount:number:desc"));
}

std::vector<Row> in_order(std::vector<Row> rows) {
  std::ranges::stable_sort(rows, [](const Row& a, const Row& b) {
    return std::tie(a.name, b.cents) < std::tie(b.name, a.cents);
  });
  return rows;
}

class Csv : public BackendTest {};

TEST_P(Csv, RowsKeepTheirBytesWhereverBatchesEnd) {
  Random random(1);
  for (u64 round = 0; round < cases(40); ++round) {
    const std::vector<Row> rows = draw_rows(random, 1 + random.below(300), 3000);
    const std::string input = file_of(rows) + (random.one_in(2) ? "\r\n \r\n" : "");
    const Options chosen =
        options().set_run_size(random.pick<u64>({700, 5000, kMiB})).set_verify(true);
    ASSERT_TRUE(same_bytes(sorted(input, by_name_and_amount(), chosen), file_of(in_order(rows))));
    EXPECT_EQ(stats.records_in, rows.size());
  }
}

TEST_P(Csv, QuotesSpanManyChunksOfTheScan) {
  Random random(2);
  const std::vector<Row> rows = draw_rows(random, 12'000, 80'000);
  EXPECT_TRUE(
      same_bytes(sorted(file_of(rows), by_name_and_amount(), options()), file_of(in_order(rows))));
}

TEST_P(Csv, DatesAndUntypedColumns) {
  const std::string top = "when;size\n";
  const std::vector<std::string> rows = {"Feb 3, 2023;1.000,5\n",
                                         "13/02/2023;2,5\n",
                                         "13/02/2023;10\n",
                                         "13/02/2023;big\n",
                                         "2023-02-13T01:00+00:30;NA\n",
                                         ";1\n"};
  const Layout layout = Layout::csv().by(Column{"when"}).by(Column{"size"});
  EXPECT_EQ(sorted(top + join({rows.rbegin(), rows.rend()}), layout, options()), top + join(rows));
}

TEST_P(Csv, AFaultNamesItsInputAndRow) {
  Random random(3);
  const std::string sound = file_of(draw_rows(random, 500, 100));
  const auto message = [&](const std::string& first, const std::string& second,
                           const Layout& layout) {
    return std::string(error_of([&] {
                         sort_files({scratch.write("a", first), scratch.write("b", second)},
                                    scratch.path("out"), layout, options().set_run_size(2000));
                       }).what())
        .substr(scratch.folder().size() + 1);
  };
  for (const Layout& layout : {by_name_and_amount(), by_name_and_amount().limit(3)}) {
    EXPECT_TRUE(message(sound, sound + "\r\nx,y,12z\r\n", layout)
                    .starts_with("b: row 503, column 'amount': '12z' is not a number"));
    EXPECT_TRUE(message(sound + "\"x,y,1\r\n", sound, layout).starts_with("a: row 502: a quote"));
    EXPECT_TRUE(message(sound, sound + "x,\"y,1\r\n", layout).starts_with("b: row 502: a quote"));
  }
}

TEST_P(Csv, ALongRowIsToldFromAnOpenQuote) {
  const std::string start = "a,b\n1,2\n\"" + std::string(3 * kMiB, '\n');
  const auto message = [&](const std::string& input) {
    return std::string(error_of([&] {
                         sorted(input + std::string(20 * kMiB, '\n'), Layout::csv(),
                                options().set_memory(16 * kMiB));
                       }).what());
  };
  EXPECT_NE(message(start).find("row 3: a quote is opened"), std::string::npos);
  EXPECT_NE(message(start + "\",3\n").find("set_memory(25M)"), std::string::npos);
}

GPUSORT_ON_BOTH_BACKENDS(Csv);

}  // namespace

}  // namespace gpusort::test
