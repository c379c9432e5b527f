#include "sink.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>
#include <tuple>
#include <utility>

#include "gpusort/error.hpp"
#include "gpusort/text.hpp"

namespace gpusort::gen {
namespace {

constexpr int kPipeBytes = 1 << 20;

/// Owns the output's descriptor.
class File {
 public:
  explicit File(const std::string& path)
      : is_named_(path != "-"), name_(is_named_ ? printable(path) : "standard output") {
    // Opening a FIFO for reading too would hide that its reader has gone.
    std::error_code ignored;
    const int access = std::filesystem::is_other(path, ignored) ? O_WRONLY : O_RDWR;
    fd_ = is_named_ ? open(path.c_str(), access | O_CREAT | O_TRUNC, 0666) : STDOUT_FILENO;
    if (fd_ < 0) fail();
  }

  File(File&& other) noexcept
      : is_named_(other.is_named_),
        name_(std::move(other.name_)),
        fd_(std::exchange(other.fd_, -1)) {}

  ~File() {
    if (fd_ < 0 || !is_named_) return;
    std::ignore = ftruncate(fd_, 0);
    ::close(fd_);
  }

  [[nodiscard]] int fd() const { return fd_; }

  [[nodiscard]] bool is_named_on_tmpfs() const {
    struct statfs system = {};
    return is_named_ && fstatfs(fd_, &system) == 0 && system.f_type == TMPFS_MAGIC;
  }

  void close() {
    if (::close(std::exchange(fd_, -1)) != 0) fail();
  }

  /// Throws the Error that `errno` describes.
  [[noreturn]] void fail() const {
    const int cause = errno;
    const std::string message = name_ + ": " + std::generic_category().message(cause);
    if (cause != ENOSPC && cause != EDQUOT && cause != EFBIG) throw Error(ErrorCode::kIo, message);
    throw Error(ErrorCode::kNoSpace, message + "; ask for less data, or write elsewhere with -o");
  }

 private:
  bool is_named_;
  std::string name_;
  int fd_;
};

/// Writes in order. Pipes need that, and buffered writes to one file take turns anyway.
class StreamSink final : public Sink {
 public:
  explicit StreamSink(File file) : file_(std::move(file)) {
    fcntl(file_.fd(), F_SETPIPE_SZ, kPipeBytes);  // Fails, harmlessly, on all but pipes.
  }

  void append(std::uint64_t /*offset*/, std::string_view chunk) override {
    while (!chunk.empty()) {
      const ssize_t written = write(file_.fd(), chunk.data(), chunk.size());
      if (written < 0 && errno != EINTR) file_.fail();
      if (written > 0) chunk.remove_prefix(written);
    }
  }

  void complete(std::uint64_t /*offset*/, std::string_view /*chunk*/) override {}
  void finish() override { file_.close(); }

 private:
  File file_;
};

/// Reserves pages in turn and fills them from all threads, which on tmpfs is several times as fast
/// as writing. Reserving first also turns a full file system into an error instead of SIGBUS.
class MappedSink final : public Sink {
 public:
  /// Takes over `mapping`, which covers the first `length` bytes that `file` will have.
  MappedSink(File file, void* mapping, std::size_t length)
      : file_(std::move(file)), mapping_(static_cast<char*>(mapping)), length_(length) {}
  ~MappedSink() override { munmap(mapping_, length_); }

  void append(std::uint64_t offset, std::string_view chunk) override {
    if (chunk.empty()) return;
    const auto size = static_cast<off_t>(chunk.size());
    while (fallocate(file_.fd(), 0, static_cast<off_t>(offset), size) != 0) {
      if (errno != EINTR) file_.fail();
    }
  }

  /// The advice saves a fault for each page and keeps the file out of our RSS. It may fail.
  void complete(std::uint64_t offset, std::string_view chunk) override {
    constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, which older headers lack.
    const std::size_t lead = offset % page_size_;
    char* const pages = mapping_ + offset - lead;
    madvise(pages, lead + chunk.size(), kPopulateWrite);
    std::ranges::copy(chunk, pages + lead);
    madvise(pages, lead + chunk.size(), MADV_DONTNEED);
  }

  void finish() override { file_.close(); }

 private:
  File file_;
  char* mapping_;
  std::size_t length_;
  std::size_t page_size_ = sysconf(_SC_PAGESIZE);
};

}  // namespace

std::unique_ptr<Sink> open_sink(const std::string& path, std::uint64_t max_bytes) {
  File file(path);
  if (file.is_named_on_tmpfs()) {
    void* const mapping = mmap(nullptr, max_bytes, PROT_WRITE, MAP_SHARED, file.fd(), 0);
    if (mapping != MAP_FAILED) {
      return std::make_unique<MappedSink>(std::move(file), mapping, max_bytes);
    }
  }
  return std::make_unique<StreamSink>(std::move(file));
}

}  // namespace gpusort::gen
