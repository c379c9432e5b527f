#include "help.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

#include "flags.hpp"

namespace gpusort::cli {
namespace {

constexpr std::size_t kHelpColumn = 30;
constexpr std::size_t kWidth = 80;

constexpr std::string_view kIntroduction =
    R"(Usage: gpusort-ext [OPTION]... [FILE]...
Sorts files of any size, on the GPU where there is one. Several files are sorted
as one. No file, or -, is standard input.

Examples:
  gpusort-ext big.dat -o sorted.dat          100-byte records with 10-byte keys
  gpusort-ext --type f64 -r in.bin -o out.bin
  gpusort-ext --record-size 24 --by 8:u32 --by 0:i64:desc in.bin -o out.bin
  gpusort-ext big.dat -o sorted.dat -S 8G -T /scratch --dry-run
)";

constexpr std::string_view kClosing = R"(
A SIZE is like 512b, 64K, 1500M or 8G (powers of 1024), or 10GB (of 1000).
Exit status: 0; 1 for disorder found by -c or -C; 2 for an error.
)";

std::string describe(const Flag& flag) {
  std::string line = flag.letter != 0 ? std::string("  -") + flag.letter + ", --" : "      --";
  line += flag.name;
  if (flag.needs_value()) line.append(" ").append(flag.value);
  if (flag.takes_value() && !flag.needs_value()) line.append("[=").append(flag.value.substr(1));

  std::string text;
  bool must_break = line.size() + 2 > kHelpColumn;
  std::istringstream words{std::string(flag.help)};
  for (std::string word; words >> word; must_break = false) {
    if (must_break || line.size() + 1 + word.size() > kWidth)
      text += std::exchange(line, "") + '\n';
    line.resize(std::max(line.size() + 1, kHelpColumn), ' ');
    line += word;
  }
  return text + line + '\n';
}

}  // namespace

std::string help_text() {
  std::string text(kIntroduction);
  for (const FlagGroup& group : flag_groups()) {
    text.append("\n").append(group.title).append(":\n");
    for (const Flag& flag : group.flags) text += describe(flag);
  }
  return text.append(kClosing);
}

}  // namespace gpusort::cli
