#include "side_files.hpp"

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

}  // namespace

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
