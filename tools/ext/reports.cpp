#include "reports.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

namespace gpusort::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(const std::string& path) {
  const std::string reason = std::generic_category().message(errno);
  throw Error(ErrorCode::kIo,
              (path == "-" ? "standard output" : printable(path)) + ": cannot write: " + reason);
}

bool is_same_file(const std::string& a, const std::string& b) {
  std::error_code failure;
  if (fs::exists(a, failure))
    return fs::is_regular_file(a, failure) && fs::equivalent(a, b, failure);
  return fs::weakly_canonical(fs::absolute(a, failure), failure) ==
         fs::weakly_canonical(fs::absolute(b, failure), failure);
}

}  // namespace

std::string program_name() {
  return std::string_view(program_invocation_short_name) == "sort" ? "sort" : "gpusort-ext";
}

void tell(const std::string& message) {
  std::fprintf(stderr, "%s: %s\n", program_name().c_str(), message.c_str());
}

void write_text(const std::string& path, const std::string& text) {
  // Opening /dev/stderr anew would truncate a log that it is redirected to.
  std::FILE* stream = path == "-" || path == "/dev/stdout" ? stdout
                      : path == "/dev/stderr"              ? stderr
                                                           : nullptr;
  std::FILE* file = stream != nullptr ? stream : std::fopen(path.c_str(), "w");
  if (file == nullptr) fail_to_write(path);
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if ((stream != nullptr ? std::fflush(file) : std::fclose(file)) != 0 || !written)
    fail_to_write(path);
}

void check_stats_file(const Command& command, const std::string& path) {
  const std::string output = command.output.value_or("-");
  if (path == "-") {
    if (output == "-") refuse("--stats - needs -o, since the result goes to standard output");
    return;
  }
  bool is_data = is_same_file(path, output == "-" ? "/dev/stdout" : output);
  for (const std::string& input : command.files) {
    is_data = is_data || is_same_file(path, input == "-" ? "/dev/stdin" : input);
  }
  if (is_data) refuse(printable(path) + ": --stats would overwrite the data; name another file");

  std::error_code failure;
  if (fs::is_directory(path, failure))
    refuse(printable(path) + ": --stats needs a file, not a folder");
  const fs::path existing =
      fs::exists(path, failure) ? fs::path(path) : fs::absolute(path, failure).parent_path();
  if (::access(existing.c_str(), W_OK) != 0) fail_to_write(path);
}

std::string describe(const Forecast& forecast) {
  std::string text;
  const auto add = [&](std::string label, const std::string& value) {
    label.resize(17, ' ');
    text += label + value + '\n';
  };
  const auto if_known = [&](const std::string& value) {
    return forecast.input_bytes ? value : "unknown; give --input-size";
  };
  std::string folders;
  for (const std::string& folder : forecast.temp_dirs) {
    folders += (folders.empty() ? " in " : ", ") + printable(folder);
  }
  add("format:", forecast.format);
  for (const Forecast::Detail& detail : forecast.details) add(detail.name + ':', detail.value);
  add("input:", if_known(format_size(forecast.input_bytes.value_or(0))));
  add("backend:", forecast.backend + ", " + std::to_string(forecast.threads) + " host threads");
  if (forecast.output_compressor != "none") add("compressor:", forecast.output_compressor);
  add("host memory:", "at most " + format_size(forecast.host_bytes));
  if (forecast.gpu_bytes > 0) add("GPU memory:", "at most " + format_size(forecast.gpu_bytes));
  if (forecast.batch_bytes > 0) add("batch:", format_size(forecast.batch_bytes));
  add("runs:", if_known(std::to_string(forecast.runs)));
  add("merge passes:", if_known(std::to_string(forecast.merge_passes)));
  if (forecast.runs > 0) {
    add("window:",
        format_size(forecast.window_bytes) + ", in blocks of " + format_size(forecast.block_bytes));
    if (forecast.gpu_run_bytes > 0) add("runs on the GPU:", format_size(forecast.gpu_run_bytes));
    add("runs in memory:", format_size(forecast.run_memory_bytes));
  }
  add("temporary space:",
      if_known(forecast.temp_bytes == 0 ? "none" : format_size(forecast.temp_bytes) + folders));
  return text;
}

std::string describe(const std::string& input, const Disorder& disorder) {
  return printable(input) + ':' + std::to_string(disorder.record) + ": disorder" +
         (disorder.line ? ": " + printable(*disorder.line)
                        : " in the record at byte " + std::to_string(disorder.offset));
}

}  // namespace gpusort::cli
