#include "help.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

#include "flags.hpp"

namespace gpusort::cli {
namespace {

constexpr std::size_t kHelpColumn = 30;
constexpr std::size_t kWidth = 80;

constexpr std::string_view kUsage = "gpusort-ext [OPTION]... [FILE]...";
constexpr std::string_view kSummary =
    "Sorts files of any size, on the GPU where there is one. Several files are sorted as one. No "
    "file, or -, is standard input. Text comes out as from LC_ALL=C sort.";

struct Example {
  std::string_view command;
  std::string_view meaning;
};

constexpr Example kExamples[] = {
    {"gpusort-ext big.txt -o sorted.txt", "Lines, in byte order."},
    {"gpusort-ext -k1,1 -k2,2n --header-prefix '#' in.bed -o out.bed",
     "By a text and a number field, with the comments on top."},
    {"gpusort-ext --count words.txt | gpusort-ext -rn --limit 10", "The ten most common lines."},
    {"gpusort-ext --by city --by price:number:desc in.csv.gz -o out.csv.zst",
     "Rows of CSV by two columns, compressed at both ends."},
    {"gpusort-ext --by id --by updated:desc --group-keys 1 -u users.csv",
     "The latest row of each id."},
    {"gpusort-ext --shuffle --seed 1 --split-rows 1000000 data/ -o 'out/{}.txt.zst'",
     "All files of a folder, shuffled into shards."},
    {"gpusort-ext --by user.id --by ts:date events.jsonl", "JSON Lines by two paths."},
    {"gpusort-ext --by day events/ -o sorted.parquet", "A folder of Parquet files."},
    {"gpusort-ext -u ids.npy -o unique.npy", "The distinct values of a NumPy array."},
    {"gpusort-ext big.dat -o sorted.dat", "Binary data: 100-byte records with 10-byte keys."},
    {"gpusort-ext --record-size 24 --by 8:u32 --by 0:f64:desc in.bin -o out.bin",
     "Your own records, by two keys."},
    {"gpusort-ext big.dat -o sorted.dat -S 8G -T /scratch --dry-run",
     "The plan for 8 GiB of memory, without sorting."},
};

/// What the short help has: the first examples, and these flags in a line each.
constexpr std::size_t kShortExamples = 8;
constexpr std::pair<std::string_view, std::string_view> kCommonFlags[] = {
    {"output", "Write to FILE, whole or not at all."},
    {"by", "A column, as NAME[:TYPE][:desc]. Repeat for more."},
    {"key", "A field of lines, as in GNU sort."},
    {"field-separator", "Fields end at SEP."},
    {"numeric-sort", "Order lines as numbers."},
    {"reverse", "Reverse the order."},
    {"unique", "Keep one record of each group."},
    {"group-keys", "The first N keys form a group."},
    {"per-group", "Keep N records of each group."},
    {"limit", "Keep the first N records."},
    {"shuffle", "A random order, which --seed makes repeatable."},
    {"split-rows", "Write files of N records. -o needs a {}."},
    {"buffer-size", "Cap host memory, as in 8G."},
    {"temporary-directory", "Spill to DIR."},
    {"verify", "Check the result against the input."},
    {"resume", "Keep progress in DIR, to go on after a crash."},
    {"dry-run", "Show the format and the plan, and sort nothing."},
};

constexpr std::string_view kNotes[] = {
    {"KEYDEF is F[.C][OPTS][,F[.C][OPTS]]: the field and character where a key starts, and where "
     "it "
     "ends, counted from 1. It ends with the line by default. OPTS are letters from bdfghiMnRrV, "
     "and with any of them the key ignores the global ones. The old form +POS [-POS] works too."},
    {"A COLUMN of CSV is a header's name or a number from 1. Its TYPE is text, nocase, natural, "
     "number, date, date-dmy, date-mdy, ip or listed; with none, numbers come by value and then "
     "text. In a "
     "NumPy array it is a field's name or a number from 0."},
    {"The TYPE of a binary value is u8, u16, u32, u64, u128, i8 to i128, f16, bf16, f32 or f64, "
     "little-endian unless followed by 'be', or bytesN."},
    {"A SIZE is like 512b, 64K, 1500M or 8G (powers of 1024), or 10GB (of 1000)."},
    {"Exit status: 0; 1 for disorder found by -c or -C; 2 for an error."},
};

/// A flag as the help lists it, such as "-k, --key KEYDEF".
std::string spelling(const Flag& flag) {
  std::string text = flag.letter != 0 ? std::string{'-', flag.letter} + ", --" : "--";
  text += flag.name;
  if (flag.needs_value()) return text.append(" ").append(flag.value);
  return flag.takes_value() ? text.append("[=").append(flag.value.substr(1)) : text;
}

/// Word-wraps `words`, indented to `column`. The first line begins with `line`.
std::string wrapped(std::string_view words, std::string line = {}, std::size_t column = 0) {
  std::string text;
  bool must_break = !line.empty() && line.size() + 2 > column;
  std::istringstream stream{std::string(words)};
  for (std::string word; stream >> word; must_break = false) {
    if (must_break || line.size() + 1 + word.size() > kWidth) {
      text += std::exchange(line, "") + '\n';
    }
    line.resize(std::max(line.empty() ? 0 : line.size() + 1, column), ' ');
    line += word;
  }
  return text + line + '\n';
}

std::string introduction(std::size_t examples) {
  std::string text = "Usage: " + std::string(kUsage) + '\n' + wrapped(kSummary) + "\nExamples:\n";
  for (const auto& [command, meaning] : std::span(kExamples).first(examples)) {
    text.append("  ").append(command).append("\n").append(wrapped(meaning, "", 6));
  }
  return text;
}

std::string describe_flag(const Flag& flag, std::string_view meaning) {
  return wrapped(meaning, (flag.letter != 0 ? "  " : "      ") + spelling(flag), kHelpColumn);
}

/// Returns a line that roff takes as text.
std::string roff(std::string_view text) {
  std::string line = "\\&";
  for (const char character : text) {
    switch (character) {
      case '\\': line += "\\e"; break;
      case '-': line += "\\-"; break;
      case '\'': line += "\\(aq"; break;
      case '|': line += "|\\:"; break;
      default: line += character;
    }
  }
  return line + '\n';
}

std::string roff_item(std::string_view term, std::string_view meaning) {
  return ".TP\n.B " + roff(term) + roff(meaning);
}

}  // namespace

std::string short_help_text() {
  std::string text = introduction(kShortExamples) + "\nCommon options:\n";
  for (const auto& [name, meaning] : kCommonFlags) text += describe_flag(flag_named(name), meaning);
  return text + "\n--help=all and the manual page list every option.\n";
}

std::string help_text() {
  std::string text = introduction(std::size(kExamples));
  for (const FlagGroup& group : flag_groups()) {
    text.append("\n").append(group.title).append(":\n");
    for (const Flag& flag : group.flags) text += describe_flag(flag, flag.help);
  }
  for (const std::string_view note : kNotes) text += '\n' + wrapped(note);
  return text;
}

std::string manual_page() {
  std::string page = ".TH GPUSORT-EXT 1 \"\" \"gpusort-ext " GPUSORT_VERSION
                     "\"\n.nh\n.ad l\n.SH NAME\n"
                     "gpusort\\-ext \\- sort very large files on the GPU\n.SH SYNOPSIS\n" +
                     roff(kUsage) + ".SH DESCRIPTION\n" + roff(kSummary) + ".SH EXAMPLES\n";
  for (const auto& [command, meaning] : kExamples) page += roff_item(command, meaning);
  page += ".SH OPTIONS\n";
  for (const FlagGroup& group : flag_groups()) {
    page += ".SS " + roff(group.title);
    for (const Flag& flag : group.flags) page += roff_item(spelling(flag), flag.help);
  }
  page += ".SH NOTES\n";
  for (const std::string_view note : kNotes) {
    page += (note == kNotes[0] ? "" : ".PP\n") + roff(note);
  }
  return page + ".SH SEE ALSO\n.BR sort (1),\n.BR uniq (1)\n";
}

}  // namespace gpusort::cli
