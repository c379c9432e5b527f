#include "input/input_paths.hpp"

#include <algorithm>
#include <filesystem>
#include <span>

#include "base/errors.hpp"
#include "io/folder.hpp"
#include "table/path_columns.hpp"

namespace gpusort {
namespace {

bool is_folder(const std::string& path) {
  const std::optional<struct stat> status = path != "-" ? status_of(path) : std::nullopt;
  return status && S_ISDIR(status->st_mode);
}

bool is_same_file(const std::string& path, const std::string& other) {
  std::error_code failure;
  return std::filesystem::equivalent(path, other, failure);
}

/// Follows symbolic links. One that dangles is listed, so that opening it fails.
void add_files_below(const std::string& folder, const std::string& own_folder,
                     std::vector<std::string>& files) {
  const std::string prefix = folder.ends_with('/') ? folder : folder + '/';
  for (const std::string& name : names_in(folder)) {
    if (name.starts_with('.') || name.starts_with('_')) continue;
    std::string path = prefix + name;
    const std::optional<struct stat> status = status_if_present(path);
    if (!status || S_ISREG(status->st_mode)) {
      files.push_back(std::move(path));
    } else if (S_ISDIR(status->st_mode) && !is_same_file(path, own_folder)) {
      add_files_below(path, own_folder, files);
    }
  }
}

/// Where the path of `file` holds columns, as day=3/ does, shows which part lies below `folder`.
void mark_folder_end(std::string& file, const std::string& folder) {
  const std::size_t slash = folder.size() - (folder.ends_with('/') ? 1 : 0);
  if (file.find('=', slash) < file.rfind('/')) file.replace(slash, 1, kFolderEnd);
}

/// Throws if `file` is the output, since a repeated command would read its last result as input.
void refuse_output(const std::string& file, const std::string& output) {
  if (output == "-" || !is_same_file(file, output)) return;
  throw FileError(ErrorCode::kInvalidArgument, file,
                  "it is the output, and lies in a folder of inputs",
                  "write the output elsewhere, or name the inputs one by one");
}

}  // namespace

std::optional<std::vector<std::string>> list_folders(const std::vector<std::string>& inputs,
                                                     const std::string& output,
                                                     const std::string& own_folder) {
  if (std::ranges::none_of(inputs, is_folder)) return std::nullopt;
  std::vector<std::string> files;
  for (const std::string& path : inputs) {
    if (!is_folder(path)) {
      files.push_back(path);
      continue;
    }
    const std::ptrdiff_t before = std::ssize(files);
    add_files_below(path, own_folder, files);
    if (std::ssize(files) == before)
      throw FileError(ErrorCode::kBadInput, path, "the folder has no file to sort",
                      "names that start with . or _ are left out");
    for (const std::string& file : std::span(files).subspan(before)) refuse_output(file, output);
    std::sort(files.begin() + before, files.end());
    for (std::string& file : std::span(files).subspan(before)) mark_folder_end(file, path);
  }
  files.shrink_to_fit();
  return files;
}

}  // namespace gpusort
