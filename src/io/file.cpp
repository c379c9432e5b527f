#include "io/file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/vfs.h>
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

bool is_memory_file_system(const struct statfs& system) {
  return system.f_type == TMPFS_MAGIC || system.f_type == static_cast<long>(RAMFS_MAGIC);
}

}  // namespace

File::File(int descriptor, std::string name, std::string space_remedy)
    : descriptor_(descriptor), name_(std::move(name)), space_remedy_(std::move(space_remedy)) {
  struct statfs system{};
  in_memory_ = ::fstatfs(descriptor_, &system) == 0 && is_memory_file_system(system);
}

File::File(File&& other) noexcept : descriptor_(-1) { *this = std::move(other); }

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  name_ = std::move(other.name_);
  space_remedy_ = std::move(other.space_remedy_);
  in_memory_ = other.in_memory_;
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
                          "; choose another folder with -T");
  }
  return {created.descriptor, "temporary file in " + folder, "choose another folder with -T"};
}

struct stat File::status() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) fail(errno, "inspect");
  return status;
}

u64 File::free_bytes() const {
  struct statfs system{};
  if (::fstatfs(descriptor_, &system) != 0 || system.f_blocks == 0) return kUnlimited;
  return (::geteuid() == 0 ? system.f_bfree : system.f_bavail) * system.f_bsize;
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
  if (std::exchange(direct_, false) &&
      ::fcntl(descriptor_, F_SETFL, ::fcntl(descriptor_, F_GETFL) & ~O_DIRECT) != 0) {
    fail(errno, "write");
  }
}

bool File::mostly_cached() const {
  constexpr u64 kSamples = 16;
  const u64 size = status().st_size;
  const u64 page = ::getpagesize();
  u64 cached = 0;
  for (u64 i = 0; i < kSamples; ++i) {
    const u64 offset = round_down(size / kSamples * i + size / kSamples / 2, page);
    void* sample = ::mmap(nullptr, page, PROT_READ, MAP_SHARED, descriptor_, off_t(offset));
    if (sample == MAP_FAILED) return false;
    unsigned char resident = 0;
    if (::mincore(sample, page, &resident) == 0) cached += resident & 1U;
    ::munmap(sample, page);
  }
  return cached > kSamples / 2;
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
  for (u64 done = 0; done < required;) {
    const ssize_t count =
        ::pread(descriptor_, buffer.data() + done, buffer.size() - done, off_t(offset + done));
    if (count == 0) fail_truncated();
    done += moved(count, POLLIN);
  }
}

void File::write_at(u64 offset, Bytes bytes) const {
  for (u64 done = 0; done < bytes.size();) {
    const ssize_t count =
        ::pwrite(descriptor_, bytes.data() + done, bytes.size() - done, off_t(offset + done));
    if (count == 0) fail(ENOSPC, "write");
    done += moved(count, POLLOUT);
  }
}

bool File::allocate(u64 offset, u64 bytes, int mode) const {
  while (bytes > 0 && ::fallocate(descriptor_, mode, off_t(offset), off_t(bytes)) != 0) {
    if (errno == EOPNOTSUPP || errno == ENOSYS || errno == EINVAL) return false;
    if (errno != EINTR) fail(errno, "write");
  }
  return true;
}

void File::discard(u64 offset, u64 bytes) const {
  const u64 begin = round_up(offset, kPageBytes);
  const u64 end = round_down(offset + bytes, kPageBytes);
  if (begin >= end) return;
  ::fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, off_t(begin),
              off_t(end - begin));
}

void File::truncate(u64 bytes) const {
  while (::ftruncate(descriptor_, off_t(bytes)) != 0) {
    if (errno != EINTR) fail(errno, "write");
  }
}

void File::set_modified(u64 nanoseconds) const {
  constexpr u64 kSecond = 1'000'000'000;
  const timespec times[] = {{.tv_nsec = UTIME_OMIT},
                            {time_t(nanoseconds / kSecond), long(nanoseconds % kSecond)}};
  ::futimens(descriptor_, times);
}

void File::start_sync() const { ::sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }

void File::sync() const {
  // Never tried again: the kernel may have dropped the pages, and would then report success.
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
  throw Error(ErrorCode::kIo, printable(name_) + ": the file shrank while it was read");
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

bool is_in_memory(const std::string& path) {
  struct statfs system{};
  return ::statfs(path.c_str(), &system) == 0 && is_memory_file_system(system);
}

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return status;
}

std::optional<struct stat> status_if_present(const std::string& path) {
  const std::optional<struct stat> status = status_of(path);
  if (!status && errno != ENOENT) throw_system_error(errno, path, "inspect");
  return status;
}

}  // namespace gpusort
