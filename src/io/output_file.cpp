#include "io/output_file.hpp"

#include <fcntl.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <vector>

#include "base/errors.hpp"
#include "io/folder.hpp"

namespace gpusort {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSpaceRemedy = "free some space, or choose another output with -o";

std::string folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path().string() : ".";
}

struct Target {
  std::string path;
  std::optional<int> descriptor;  ///< Set if the path names one, as /dev/stdout does.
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

/// Copies access lists and other extended attributes, as far as this user may.
void copy_extended_attributes(const std::string& from, const File& to) {
  constexpr std::size_t kKernelLimit = 64 * kKiB;
  std::string names(kKernelLimit, '\0');
  std::string value(kKernelLimit, '\0');
  const ssize_t names_size = ::listxattr(from.c_str(), names.data(), names.size());
  for (const char* name = names.data(); name < names.data() + std::max<ssize_t>(names_size, 0);
       name += std::string_view(name).size() + 1) {
    const ssize_t size = ::getxattr(from.c_str(), name, value.data(), value.size());
    if (size >= 0) ::fsetxattr(to.descriptor(), name, value.data(), size, 0);
  }
}

/// So a full disk shows before a byte changes. The file keeps its time, as a sort of it may go on.
void make_room(const File& file, u64 bytes) {
  const u64 modified = modified_at(file.status());
  try {
    file.allocate(0, bytes, FALLOC_FL_KEEP_SIZE);
  } catch (const Error&) {
    file.set_modified(modified);
    throw;
  }
  file.set_modified(modified);
}

}  // namespace

OutputFile::OutputFile(const std::string& path, const std::string& temp_dir,
                       const std::string& lasting_name)
    : name_(path == "-" ? "standard output" : path), file_(open(path, temp_dir, lasting_name)) {}

File OutputFile::open(const std::string& path, const std::string& temp_dir,
                      const std::string& lasting_name) {
  const Target target = resolve(path);
  if (target.is_stream()) {
    File stream =
        target.descriptor ? File::duplicate(*target.descriptor, name_) : File::open(path, O_WRONLY);
    stream.enlarge_pipe();
    return stream;
  }
  target_ = target.path;
  if (target.status && ::eaccess(target_.c_str(), W_OK) != 0) {
    throw_system_error(errno, name_, "write");
  }
  if (!lasting_name.empty()) return open_lasting(temp_dir, lasting_name, target.status.has_value());
  NewFile created = create_unnamed(folder_of(target_), target.status ? 0600 : 0666);
  if (created.descriptor < 0) {
    const bool forbidden = errno == EACCES || errno == EPERM || errno == EROFS;
    if (!target.status || !forbidden) throw_system_error(errno, name_, "create", kSpaceRemedy);
    publish_ = Publish::kCopy;
    return File::create_temporary(temp_dir);
  }
  hidden_path_ = std::move(created.path);
  publish_ = Publish::kRename;
  return {created.descriptor, name_, kSpaceRemedy};
}

File OutputFile::open_lasting(const std::string& temp_dir, const std::string& name, bool replaces) {
  const bool lies_beside = !replaces || ::eaccess(folder_of(target_).c_str(), W_OK) == 0;
  const std::string folder = lies_beside ? folder_of(target_) : temp_dir;
  publish_ = lies_beside ? Publish::kRename : Publish::kCopy;
  lasting_path_ = folder + '/' + name;
  File file = File::create(lasting_path_, replaces ? 0600 : 0666,
                           "free some space, and run the same command again");
  sync_folder(folder);
  return file;
}

u64 OutputFile::space_to_copy(u64 bytes) const {
  const std::optional<struct stat> old =
      publish_ == Publish::kRename ? status_of(target_) : std::nullopt;
  return old && old->st_nlink > 1 ? bytes - std::min<u64>(bytes, old->st_size) : 0;
}

void OutputFile::commit(bool sync, const CommitHooks& hooks) {
  if (is_stream()) return file_.close();
  if (publish_ == Publish::kRename && try_rename(sync, hooks)) return;
  copy_in(sync, hooks);
  if (!lasting_path_.empty()) remove_file(lasting_path_);
}

/// Returns false if the new file cannot stand in for the old one in every way.
bool OutputFile::adopt_attributes(const struct stat& old) const {
  if (old.st_nlink > 1) return false;
  const struct stat fresh = file_.status();
  if ((fresh.st_uid != old.st_uid || fresh.st_gid != old.st_gid) &&
      ::fchown(file_.descriptor(), old.st_uid, old.st_gid) != 0) {
    return false;
  }
  copy_extended_attributes(target_, file_);
  return fresh.st_mode == old.st_mode || ::fchmod(file_.descriptor(), old.st_mode & 07777) == 0;
}

bool OutputFile::try_rename(bool sync, const CommitHooks& hooks) {
  const std::optional<struct stat> old = status_if_present(target_);
  if (old && !adopt_attributes(*old)) return false;
  file_.settle(sync);
  hooks.last_check();

  const std::string folder = folder_of(target_);
  if (hidden_path_.get().empty() && lasting_path_.empty()) {
    hidden_path_ =
        HiddenPath(folder, [&](const std::string& link) { return file_.try_link(link); });
    if (hidden_path_.get().empty()) file_.fail(errno, "create");
  }
  const std::optional<File> folder_file = sync ? try_open_folder(folder) : std::nullopt;
  if (::rename((lasting_path_.empty() ? hidden_path_.get() : lasting_path_).c_str(),
               target_.c_str()) != 0) {
    if (old && (errno == EBUSY || errno == EPERM || errno == EXDEV)) return false;
    file_.fail(errno, "replace");
  }
  // The output has changed, so this can no longer fail. At worst a power cut brings the old one
  // back.
  if (folder_file) ::fsync(folder_file->descriptor());
  return true;
}

void OutputFile::copy_in(bool sync, const CommitHooks& hooks) {
  const struct stat result = file_.status();
  const u64 size = result.st_size;
  File target = File::open(target_, O_WRONLY);
  std::vector<u8> memory(kMiB + kPageBytes);
  const MutableBytes buffer(align_up(memory.data(), kPageBytes), kMiB);
  hooks.last_check();
  make_room(target, size);
  hooks.before_copy();
  // A result that has no name would be lost with the process, and the old file is soon in pieces.
  const auto hold =
      lasting_path_.empty() ? hold_off_abandoning() : std::shared_lock<std::shared_mutex>();
  target.truncate(size);  // First, so that any other size shows a later writer.
  for (u64 offset = 0; offset < size; offset += buffer.size()) {
    const u64 bytes = std::min<u64>(buffer.size(), size - offset);
    file_.read_at(offset, buffer, bytes);
    target.write_at(offset, buffer.first(bytes));
  }
  target.set_modified(modified_at(result));  // As after a rename.
  if (sync) target.sync();
  target.close();
}

std::optional<std::string> find_lasting_file(const std::string& path, const std::string& temp_dir,
                                             const std::string& lasting_name) {
  for (const std::string& folder : {output_folder(path).value_or(temp_dir), temp_dir}) {
    std::string candidate = std::string(folder).append("/").append(lasting_name);
    if (status_if_present(candidate)) return candidate;
  }
  return std::nullopt;
}

std::optional<std::string> output_folder(const std::string& path) {
  const Target target = resolve(path);
  if (target.is_stream()) return std::nullopt;
  return folder_of(target.path);
}

}  // namespace gpusort
