#include "side_files.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <memory>
#include <system_error>

#include "command.hpp"

namespace gpusort::cli {
namespace {

[[noreturn]] void fail_to_read(const std::string& path) {
  const std::string reason = std::generic_category().message(errno);
  throw Error(ErrorCode::kIo, printable(path) + ": cannot read: " + reason);
}

struct Close {
  void operator()(std::FILE* file) const {
    if (file != stdin) std::fclose(file);
  }
};

std::unique_ptr<std::FILE, Close> open_to_read(const std::string& path) {
  std::unique_ptr<std::FILE, Close> file(path == "-" ? stdin : std::fopen(path.c_str(), "r"));
  if (!file) fail_to_read(path);
  return file;
}

/// Leaves out blank lines, and the mark of UTF-8.
std::vector<std::string> read_lines(const std::string& path) {
  const auto file = open_to_read(path == "-" ? "./-" : path);
  std::vector<std::string> lines(1);
  for (int byte = 0; (byte = std::getc(file.get())) != EOF;) {
    if (byte == 0)
      refuse(printable(path) + ": a list must be plain text, and not compressed or UTF-16");
    byte == '\n' || byte == '\r' ? void(lines.emplace_back())
                                 : lines.back().push_back(static_cast<char>(byte));
  }
  if (std::ferror(file.get()) != 0) fail_to_read(path);
  if (lines.front().starts_with("\xEF\xBB\xBF")) lines.front().erase(0, 3);
  std::erase(lines, "");
  return lines;
}

/// A tab always ends a list's first column. Any other byte does only if all lines agree, since a
/// value may be such as "very high" or "Smith, J".
char delimiter_of(const std::vector<std::string>& lines) {
  const auto is_everywhere = [&](const auto& has) { return std::ranges::all_of(lines, has); };
  if (lines.front().find('\t') != std::string::npos) return '\t';
  for (const char mark : {',', ';'}) {
    if (is_everywhere([&](const std::string& line) {
          const std::size_t at = line.rfind(mark);
          return at != std::string::npos && line[at + 1] != ' ';
        }))
      return mark;
  }
  // A file of sizes has lines such as "chr1 248956422".
  constexpr std::size_t kSizeDigits = 3;
  const auto is_size = [](const std::string& line) {
    const std::size_t at = line.find(' ');
    return at != std::string::npos && at + kSizeDigits < line.size() &&
           line.find_first_not_of(" 0123456789", at) == std::string::npos;
  };
  return is_everywhere(is_size) ? ' ' : '\t';
}

}  // namespace

std::vector<std::string> read_first_column(const std::string& path) {
  std::vector<std::string> lines = read_lines(path);
  if (lines.empty()) refuse(printable(path) + ": the list is empty");
  const char delimiter = delimiter_of(lines);
  for (std::string& line : lines) {
    const std::size_t closing = line.starts_with('"') ? line.find('"', 1) : std::string::npos;
    line = closing != std::string::npos ? line.substr(1, closing - 1)
                                        : line.substr(0, line.find(delimiter));
  }
  return lines;
}

std::vector<std::string> read_file_list(const std::string& path) {
  const auto file = open_to_read(path);
  std::vector<std::string> names;
  std::string name;
  const auto refuse_name = [&](const char* fault) {
    refuse(printable(path) + ": name " + std::to_string(names.size() + 1) + fault);
  };
  for (int byte = 0; byte != EOF;) {
    byte = std::getc(file.get());
    if (byte > 0) {
      name += static_cast<char>(byte);
      if (name.size() > PATH_MAX) refuse_name(" is too long; end each name with a NUL");
    } else if (byte == 0 || !name.empty()) {
      if (name.empty()) refuse_name(" is empty");
      if (name == "-") refuse_name(" is '-', which a list may not hold; write ./- for such a file");
      names.push_back(name);  // A copy has no spare capacity.
      name.clear();
    }
  }
  if (std::ferror(file.get()) != 0) fail_to_read(path);
  if (names.empty()) refuse(printable(path) + ": the list of files is empty");
  return names;
}

std::uint64_t read_seed(const std::string& path) {
  const auto file = open_to_read(path == "-" ? "./-" : path);
  std::array<std::uint64_t, 2> words{};
  if (std::fread(words.data(), sizeof words, 1, file.get()) != 1) {
    if (std::ferror(file.get()) != 0) fail_to_read(path);
    refuse(printable(path) + ": --random-source needs 16 bytes, and this has fewer");
  }
  return words[0] * 0x9E3779B97F4A7C15 + words[1];
}

}  // namespace gpusort::cli
