#include "io/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/errors.hpp"
#include "io/folder.hpp"
#include "io/rescue.hpp"

namespace gpusort {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDurableTempDir = "/var/tmp";

struct Target {
  std::string path;
  std::optional<int> descriptor;  ///< Set for a path such as /dev/stdout.
  std::optional<struct stat> status;

  [[nodiscard]] bool is_stream() const {
    return descriptor || (status && !S_ISREG(status->st_mode));
  }
};

/// Follows symbolic links, dangling ones too, since `rename` would replace the link itself.
Target resolve(const std::string& name) {
  if (name == "-") return {name, STDOUT_FILENO};
  constexpr int kMaxLinks = 40;
  std::error_code failure;
  fs::path path = name;
  for (int links = 0; links < kMaxLinks && fs::is_symlink(path, failure); ++links) {
    if (fs::equivalent(folder_of(path), "/proc/self/fd", failure)) {
      return {name, std::stoi(path.filename())};
    }
    path = path.parent_path() / fs::read_symlink(path, failure);
  }
  const std::optional<struct stat> status = status_of(name);
  if (!status && (errno != ENOENT || !path.has_filename()))
    throw_system_error(errno, name, "write");
  return {path, std::nullopt, status};
}

bool is_writable(const std::string& path) { return ::eaccess(path.c_str(), W_OK) == 0; }

/// While a draft is copied it may be the only whole form of the data, so it belongs on a disk.
std::string durable_folder(const std::string& temp_dir, const std::string& target) {
  const bool is_too_frail = is_in_memory(temp_dir) && !is_in_memory(target);
  return is_too_frail && is_writable(kDurableTempDir) ? kDurableTempDir : temp_dir;
}

}  // namespace

std::string output_remedy() {
  return "free some space, or choose another output with " + mention(Setting::kOutput);
}

OutputFile::OutputFile(const std::string& path, const std::string& temp_dir,
                       const std::string& lasting_path)
    : name_(path == "-" ? "standard output" : path),
      lasting_path_(lasting_path),
      file_(open(path, temp_dir)) {}

File OutputFile::open(const std::string& path, const std::string& temp_dir) {
  const Target target = resolve(path);
  if (target.is_stream()) {
    File stream =
        target.descriptor ? File::duplicate(*target.descriptor, name_) : File::open(path, O_WRONLY);
    stream.enlarge_pipe();
    return stream;
  }

  target_ = target.path;
  if (target.status && !is_writable(target_)) throw_system_error(errno, name_, "write");
  const mode_t mode = target.status ? 0600 : 0666;
  draft_folder_ = folder_of(is_lasting() ? lasting_path_ : target_);
  if (is_lasting()) {
    File file =
        File::create(lasting_path_, mode, "free some space, and run the same command again");
    sync_folder(draft_folder_);
    return file;
  }

  NewFile created = create_unnamed(draft_folder_, mode);
  std::string draft_name = name_;
  if (created.descriptor < 0 && target.status &&
      (errno == EACCES || errno == EPERM || errno == EROFS)) {
    draft_folder_ = durable_folder(temp_dir, target_);
    draft_name = "the result for " + name_ + " in " + draft_folder_;
    created = create_unnamed(draft_folder_, mode);
  }
  if (created.descriptor < 0) throw_system_error(errno, draft_name, "create", output_remedy());
  hidden_path_ = std::move(created.path);
  return {created.descriptor, std::move(draft_name), output_remedy()};
}

bool OutputFile::may_replace(const struct stat& old) const {
  const bool keeps_owner =
      ::geteuid() == 0 || old.st_uid == ::geteuid() || old.st_uid == file_.status().st_uid;
  return old.st_nlink == 1 && keeps_owner && draft_folder_ == folder_of(target_);
}

const std::string& OutputFile::draft_path() {
  if (is_lasting()) return lasting_path_;
  if (hidden_path_.get().empty()) {
    hidden_path_ =
        HiddenPath(draft_folder_, [&](const std::string& link) { return file_.try_link(link); });
    if (hidden_path_.get().empty()) file_.fail(errno, "create");
  }
  return hidden_path_.get();
}

std::optional<std::string> output_folder(const std::string& path) {
  const Target target = resolve(path);
  if (target.is_stream()) return std::nullopt;
  return folder_of(target.path);
}

std::string lasting_path_for(const std::string& path, const std::string& temp_dir,
                             const std::string& name) {
  const std::string folder = output_folder(path).value_or(temp_dir);
  std::string beside = folder + '/' + name;
  const std::string apart = temp_dir + '/' + name;
  if (status_if_present(beside)) return beside;
  return status_if_present(apart) || (!is_writable(folder) && status_if_present(path)) ? apart
                                                                                       : beside;
}

std::optional<std::string> find_rescue(const std::string& path, const std::string& temp_dir) {
  const Target target = resolve(path);
  if (target.is_stream()) return std::nullopt;
  for (const std::string& folder :
       {folder_of(target.path), temp_dir, std::string(kDurableTempDir)}) {
    std::string rescue = rescue_path(target.path, folder);
    if (status_of(rescue)) return rescue;
    if (errno == EIO) throw_system_error(errno, rescue, "inspect");
  }
  return std::nullopt;
}

}  // namespace gpusort
