#include "io/file.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "base/errors.hpp"
#include "gpusort/text.hpp"

namespace gpusort {
namespace {

int open_path(const std::string& path, int flags, mode_t mode = 0) {
  while (true) {
    const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, mode);
    if (descriptor >= 0 || errno != EINTR) return descriptor;
  }
}

bool clear_direct_flag(int descriptor) {
  return ::fcntl(descriptor, F_SETFL, ::fcntl(descriptor, F_GETFL) & ~O_DIRECT) == 0;
}

bool punch_hole(int descriptor, u64 offset, u64 bytes) {
  return ::fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, off_t(offset),
                     off_t(bytes)) == 0;
}

}  // namespace

File::File(int descriptor, std::string name, std::string space_remedy)
    : descriptor_(descriptor), name_(std::move(name)), space_remedy_(std::move(space_remedy)) {
  const FileSystem system = FileSystem::of(descriptor_);
  in_memory_ = system.in_memory;
  copies_on_write_ = system.copies_on_write;
}

File::File(File&& other) noexcept : descriptor_(-1) { *this = std::move(other); }

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  name_ = std::move(other.name_);
  space_remedy_ = std::move(other.space_remedy_);
  in_memory_ = other.in_memory_;
  copies_on_write_ = other.copies_on_write_;
  direct_ = other.direct_;
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::open(const std::string& path, int flags) {
  const int descriptor = open_path(path, flags | O_NOCTTY);
  if (descriptor < 0) throw_system_error(errno, path, "open");
  return {descriptor, path};
}

std::optional<File> File::open_if_present(const std::string& path) {
  const int descriptor = open_path(path, O_RDONLY | O_NOCTTY);
  if (descriptor >= 0) return File(descriptor, path);
  if (errno != ENOENT) throw_system_error(errno, path, "open");
  return std::nullopt;
}

File File::create(const std::string& path, mode_t mode, std::string space_remedy) {
  const int descriptor = open_path(path, O_RDWR | O_CREAT | O_NOFOLLOW, mode);
  if (descriptor < 0) throw_system_error(errno, path, "create", space_remedy);
  return {descriptor, path, std::move(space_remedy)};
}

File File::duplicate(int descriptor, const std::string& name) {
  const int copy = ::fcntl(descriptor, F_DUPFD_CLOEXEC, 3);
  if (copy < 0) throw_system_error(errno, name, "open");
  return {copy, name};
}

File File::duplicate() const {
  File copy = duplicate(descriptor_, name_);
  copy.space_remedy_ = space_remedy_;
  return copy;
}

File File::create_temporary(const std::string& folder) {
  const NewFile created = create_unnamed(folder, 0600);
  if (created.descriptor < 0) {
    const ErrorCode code =
        errno == ENOSPC || errno == EDQUOT ? ErrorCode::kNoSpace : ErrorCode::kIo;
    const std::string reason = std::generic_category().message(errno);
    throw Error(code, printable(folder) + ": cannot create a temporary file: " + reason +
                          "; choose another folder with " + mention(Setting::kTempDir));
  }
  return {created.descriptor, "temporary file in " + folder,
          "choose another folder with " + mention(Setting::kTempDir)};
}

struct stat File::status() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) fail(errno, "inspect");
  return status;
}

void File::refresh() const {
  struct statx unused{};
  ::statx(descriptor_, "", AT_EMPTY_PATH | AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &unused);
}

void File::try_direct() {
  if (in_memory_) return;
#ifdef STATX_DIOALIGN
  struct statx needs{};
  if (::statx(descriptor_, "", AT_EMPTY_PATH, STATX_DIOALIGN, &needs) == 0 &&
      (needs.stx_mask & STATX_DIOALIGN) != 0 &&
      (needs.stx_dio_offset_align == 0 || needs.stx_dio_offset_align > kPageBytes ||
       needs.stx_dio_mem_align > kPageBytes)) {
    return;
  }
#endif
  direct_ = ::fcntl(descriptor_, F_SETFL, ::fcntl(descriptor_, F_GETFL) | O_DIRECT) == 0;
}

void File::end_direct() {
  if (std::exchange(direct_, false) && !clear_direct_flag(descriptor_)) fail(errno, "write");
}

bool File::retries_through_cache(int number) const {
  return (number == EINVAL || number == EFAULT) && direct_ && clear_direct_flag(descriptor_);
}

void File::enlarge_pipe() const {
  constexpr int kDefaultMaximum = 1 << 20;  // Of /proc/sys/fs/pipe-max-size.
  const int size = ::fcntl(descriptor_, F_GETPIPE_SZ);
  if (size >= 0 && size < kDefaultMaximum) ::fcntl(descriptor_, F_SETPIPE_SZ, kDefaultMaximum);
}

u64 File::moved(ssize_t result, short direction) const {
  if (result >= 0) return result;
  if (errno == EAGAIN) {  // Another process left an inherited descriptor non-blocking.
    pollfd ready{.fd = descriptor_, .events = direction};
    ::poll(&ready, 1, -1);
  } else if (errno != EINTR) {
    fail(errno, direction == POLLIN ? "read" : "write");
  }
  return 0;
}

u64 File::read(MutableBytes buffer) const {
  while (true) {
    const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size());
    if (count == 0 || moved(count, POLLIN) > 0) return count;
  }
}

void File::write(Bytes bytes) const {
  for (u64 done = 0; done < bytes.size();) {
    const ssize_t count = ::write(descriptor_, bytes.data() + done, bytes.size() - done);
    if (count == 0) fail(ENOSPC, "write");
    done += moved(count, POLLOUT);
  }
}

void File::read_at(u64 offset, MutableBytes buffer, u64 required) const {
  bool has_retried = false;
  for (u64 done = 0; done < required;) {
    const ssize_t count =
        ::pread(descriptor_, buffer.data() + done, buffer.size() - done, off_t(offset + done));
    if (count == 0) fail_truncated();
    if (count < 0 && retries_through_cache(errno) && !std::exchange(has_retried, true)) continue;
    done += moved(count, POLLIN);
  }
}

void File::write_at(u64 offset, Bytes bytes) const {
  bool has_retried = false;
  for (u64 done = 0; done < bytes.size();) {
    const ssize_t count =
        ::pwrite(descriptor_, bytes.data() + done, bytes.size() - done, off_t(offset + done));
    if (count == 0) fail(ENOSPC, "write");
    if (count < 0 && retries_through_cache(errno) && !std::exchange(has_retried, true)) continue;
    done += moved(count, POLLOUT);
  }
}

bool File::allocate(u64 offset, u64 bytes, int mode) const {
  // Copy-on-write file systems cannot reserve space. On btrfs, fallocate would also turn
  // compression off, and make extents that punched holes do not free.
  if (copies_on_write_) return false;
  while (bytes > 0 && ::fallocate(descriptor_, mode, off_t(offset), off_t(bytes)) != 0) {
    if (errno == EOPNOTSUPP || errno == ENOSYS || errno == EINVAL) return false;
    if (errno != EINTR) fail(errno, "write");
  }
  return true;
}

void File::discard(u64 offset, u64 bytes) const {
  const u64 begin = round_up(offset, kPageBytes);
  const u64 end = round_down(offset + bytes, kPageBytes);
  if (begin < end) punch_hole(descriptor_, begin, end - begin);
}

bool File::can_discard() const {
  return punch_hole(descriptor_, round_up(status().st_size, kPageBytes), kPageBytes) ||
         (errno != EOPNOTSUPP && errno != ENOSYS && errno != EINVAL);
}

bool File::try_clone(const File& source) const {
  return ::ioctl(descriptor_, FICLONE, source.descriptor_) == 0;
}

void File::truncate(u64 bytes) const {
  while (::ftruncate(descriptor_, off_t(bytes)) != 0) {
    if (errno != EINTR) fail(errno, "write");
  }
}

u64 File::skip(u64 bytes) const {
  const off_t end = ::lseek(descriptor_, off_t(bytes), SEEK_CUR);
  if (end < 0) fail(errno == EINVAL ? EFBIG : errno, "write");
  return end - bytes;
}

void File::set_modified(u64 nanoseconds) const {
  constexpr u64 kSecond = 1'000'000'000;
  const timespec times[] = {{.tv_nsec = UTIME_OMIT},
                            {time_t(nanoseconds / kSecond), long(nanoseconds % kSecond)}};
  ::futimens(descriptor_, times);
}

void File::start_sync() const { ::sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }

void File::sync() const {
  // A failed fsync is never retried: the kernel may have dropped the dirty pages, and would then
  // report success.
  if (::fsync(descriptor_) != 0 && errno != EINVAL) fail(errno, "sync");
}

void File::settle(bool durably) const {
  if (durably) sync();
  duplicate().close();  // Network file systems write back, and report failures, at any close.
}

bool File::try_link(const std::string& path) const {
  const std::string source = "/proc/self/fd/" + std::to_string(descriptor_);
  return ::linkat(AT_FDCWD, source.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0 ||
         (errno == ENOENT && ::linkat(descriptor_, "", AT_FDCWD, path.c_str(), AT_EMPTY_PATH) == 0);
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) fail(errno, "close");
}

void File::fail(int number, const char* action) const {
  throw_system_error(number, name_, action, space_remedy_);
}

void File::fail_truncated() const {
  throw FileError(ErrorCode::kIo, name_, "the file shrank while it was read");
}

NewFile create_unnamed(const std::string& folder, mode_t mode) {
  NewFile file{open_path(folder, O_TMPFILE | O_RDWR, mode)};
  if (file.descriptor < 0 && (errno == EOPNOTSUPP || errno == EISDIR || errno == ENOENT)) {
    file.path = HiddenPath(folder, [&](const std::string& path) {
      file.descriptor = open_path(path, O_CREAT | O_EXCL | O_RDWR, mode);
      return file.descriptor >= 0;
    });
  }
  return file;
}

void remove_file(const std::string& path) {
  if (::unlink(path.c_str()) != 0 && errno != ENOENT) throw_system_error(errno, path, "remove");
}

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return status;
}

std::optional<struct stat> fresh_status(const std::string& path) {
  struct statx unused{};
  ::statx(AT_FDCWD, path.c_str(), AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &unused);
  return status_if_present(path);
}

std::optional<struct stat> status_if_present(const std::string& path) {
  const std::optional<struct stat> status = status_of(path);
  if (!status && errno != ENOENT) throw_system_error(errno, path, "inspect");
  return status;
}

}  // namespace gpusort
