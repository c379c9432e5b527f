#include "io/folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <memory>

#include "base/errors.hpp"

namespace gpusort {

std::string folder_of(const std::string& path) {
  const std::string parent = std::filesystem::path(path).parent_path();
  return parent.empty() ? "." : parent;
}

void create_folder(const std::string& path) {
  std::error_code failure;
  std::filesystem::create_directories(path, failure);
  if (failure) throw_system_error(failure.value(), path, "create the folder");
}

std::optional<File> try_open_folder(const std::string& path) {
  if (::eaccess(path.c_str(), R_OK) != 0) return std::nullopt;
  return File::open(path, O_RDONLY);
}

void sync_folder(const std::string& path) {
  if (const std::optional<File> folder = try_open_folder(path)) folder->sync();
}

std::vector<std::string> names_in(const std::string& path) {
  const auto close = [](DIR* folder) { ::closedir(folder); };
  const std::unique_ptr<DIR, decltype(close)> folder(::opendir(path.c_str()));
  std::vector<std::string> names;
  while (folder) {
    errno = 0;
    const dirent* entry = ::readdir(folder.get());
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  if (errno != 0 && errno != ENOENT) throw_system_error(errno, path, "read the folder");
  return names;
}

void try_remove_all(const std::string& path) {
  if (::unlink(path.c_str()) == 0 || errno != EISDIR) return;
  for (const std::string& name : names_in(path))
    try_remove_all(std::string(path).append("/").append(name));
  ::rmdir(path.c_str());
}

void sync_way_to(const File& folder) {
  const dev_t device = folder.status().st_dev;
  std::error_code failure;
  std::filesystem::path path = std::filesystem::canonical(folder.name(), failure);
  while (path.has_relative_path()) {
    path = path.parent_path();
    const std::optional<File> parent = try_open_folder(path);
    if (!parent || parent->status().st_dev != device) return;
    parent->sync();
  }
}

}  // namespace gpusort
