// gpusort-check: judges a sort's output by code that the sorter does not share.
#include <exception>
#include <iomanip>
#include <iostream>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "check/latest.hpp"
#include "check/layout.hpp"
#include "check/scan.hpp"
#include "common/arguments.hpp"
#include "gpusort/text.hpp"

namespace gpusort::bench {
namespace {

constexpr std::uint64_t kMaxRecordSize = 16 << 20;

constexpr std::string_view kHelp = R"(Usage: gpusort-check [OPTION]... [FILE]...
Print, as JSON, the number of records in FILE or standard input, a hash of them that does not
depend on their order, and the first record, counted from 0, that is out of order. A sort is right
if its output is in order and has the count, the hash and any header of its input.
A second hash, order_hash, does depend on the order. Several FILEs count as one, end to end, and
each must have the same header.

Records are lines in byte order, unless an option says otherwise.
  --keys LIST       lines by tab-separated fields, such as 1,2n where field 2 is a whole number
                    (here and in --csv, 2r or 2nr reverses the order of that field)
  --ties any        lines whose keys tie may come in any order, not only in that of their bytes
  --csv LIST        CSV rows under a header by their unquoted cells, such as 2,3n where cell 3 is
                    a decimal like -12.50; empty cells come last
  --ties LIST       CSV rows whose keys tie must be in the order of these cells (default: any)
  --latest N        also count and hash the latest of each group of CSV rows with one first cell,
                    where cell N is a time like 2024-02-03 04:05:06; takes 24 bytes for each row
  --lines counted   distinct lines, each with its count in front as from uniq -c
  --record-size N   records of N bytes, ordered by the bytes of their key
  --key-offset N    where the key starts (default: 0)
  --key-size N      bytes in the key (default: the rest of the record)
  --type TYPE       an array of u8 to u64, i8 to i64, f32 or f64; add 'be' for big-endian
  --parallel N      threads (default: one for each usable CPU)

gpusort-gen puts each record's number after its 10-byte key, so --key-size 15 also checks that
equal keys kept their order. So does --ties 1n for its CSV, if that has --distribution sorted.

Exit status: 0 if the records are in order, 1 if not, 2 for an error.
)";

std::string csv_keys(const Arguments& arguments) {
  const bool orders_ties = arguments.has("--ties") && arguments.text("--ties") != "any";
  return arguments.text("--csv") + (orders_ties ? "," + arguments.text("--ties") : "");
}

std::unique_ptr<Layout> choose_layout(const Arguments& arguments, LatestRows* latest) {
  if (!arguments.has("--record-size")) {
    if (arguments.has("--key-offset") || arguments.has("--key-size")) {
      throw std::invalid_argument("--key-offset and --key-size need --record-size");
    }
    const auto is = [&](const char* flag, std::string_view value) {
      return arguments.has(flag) && arguments.text(flag) == value;
    };
    if (is("--lines", "counted")) return counted_lines_layout();
    if (arguments.has("--csv")) return csv_layout(csv_keys(arguments), latest);
    if (arguments.has("--keys"))
      return fields_layout(arguments.text("--keys"), !is("--ties", "any"));
    return arguments.has("--type") ? array_layout(arguments.text("--type")) : lines_layout();
  }
  if (arguments.has("--type"))
    throw std::invalid_argument("give --type or --record-size, not both");
  const std::uint64_t size = arguments.number("--record-size", 0, 1, kMaxRecordSize);
  const std::uint64_t offset = arguments.number("--key-offset", 0, 0, size - 1);
  const std::uint64_t rest = size - offset;
  return records_layout(size, offset, arguments.number("--key-size", rest, 1, rest));
}

std::string json_hash(std::uint64_t hash) {
  std::ostringstream text;
  text << '"' << std::hex << std::setfill('0') << std::setw(16) << hash << '"';
  return text.str();
}

void print(const Summary& summary, const std::optional<LatestRows::Total>& latest) {
  const auto& disorder = summary.first_disorder;
  std::cout << R"({"records": )" << summary.records;
  std::cout << R"(, "hash": )" << json_hash(summary.hash);
  std::cout << R"(, "order_hash": )" << json_hash(summary.order_hash);
  std::cout << R"(, "in_order": )" << (disorder ? "false" : "true");
  std::cout << R"(, "first_disorder": )" << (disorder ? std::to_string(*disorder) : "null");
  if (summary.header) std::cout << R"(, "header": )" << json_string(*summary.header);
  if (latest) {
    std::cout << R"(, "latest": {"records": )" << latest->records;
    std::cout << R"(, "hash": )" << json_hash(latest->hash) << '}';
  }
  std::cout << "}\n";
}

int run(const Arguments& arguments) {
  if (arguments.has("--help")) {
    std::cout << kHelp;
    return 0;
  }
  std::vector<std::string> files = arguments.operands();
  if (files.empty()) files.emplace_back("-");
  std::unique_ptr<LatestRows> latest;
  if (arguments.has("--latest")) {
    if (!arguments.has("--csv")) throw std::invalid_argument("--latest needs --csv");
    latest = std::make_unique<LatestRows>(arguments.number("--latest", 0, 1, kMaxRecordSize));
  }
  const Summary summary = scan(files, *choose_layout(arguments, latest.get()), arguments.threads());
  print(summary, latest ? std::optional(latest->total(arguments.threads())) : std::nullopt);
  return summary.first_disorder ? 1 : 0;
}

}  // namespace
}  // namespace gpusort::bench

int main(int argc, char** argv) {
  try {
    return gpusort::bench::run({argc,
                                argv,
                                {"--record-size", "--key-offset", "--key-size", "--type", "--keys",
                                 "--csv", "--ties", "--latest", "--lines", "--parallel"}});
  } catch (const std::exception& error) {
    std::cerr << "gpusort-check: " << error.what() << '\n';
    return 2;
  }
}
