#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>

#include "base/types.hpp"
#include "io/file_system.hpp"
#include "io/hidden_path.hpp"

namespace gpusort {

/// Below this size, waiting for the disk costs more than a copy through the page cache.
inline constexpr u64 kMinDirectBytes = kMiB;

/// An open file, and the system calls on it. Failures throw Error with the file's name.
/// Calls that take an offset are thread-safe.
class File {
 public:
  /// Takes ownership of `descriptor`. Messages use `name`, and add `space_remedy` if the disk is
  /// full.
  File(int descriptor, std::string name, std::string space_remedy = {});
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  static File open(const std::string& path, int flags);
  /// Opens a file to read, or returns nothing if it does not exist.
  static std::optional<File> open_if_present(const std::string& path);
  /// Opens a file to read and write, and creates it if it is missing. It follows no symbolic link.
  static File create(const std::string& path, mode_t mode, std::string space_remedy);
  /// Shares an inherited descriptor, along with its offset and flags.
  static File duplicate(int descriptor, const std::string& name);
  /// The same file through another descriptor.
  [[nodiscard]] File duplicate() const;
  /// Creates a file in `folder` that has no name, and so is gone with the process.
  static File create_temporary(const std::string& folder);

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] struct stat status() const;
  /// Makes NFS and FUSE drop their cached status of the file, which another client may have
  /// changed.
  void refresh() const;
  /// Whether it lies on a tmpfs or the like, where no device stands behind it.
  [[nodiscard]] bool in_memory() const { return in_memory_; }

  /// The space that the file system has left for this user, or `kUnlimited` if it reports none.
  [[nodiscard]] u64 free_bytes() const { return FileSystem::of(descriptor_).free_bytes; }

  /// Bypasses the page cache from now on, if the file system can. After that, buffers, offsets
  /// and lengths must be multiples of `alignment()`.
  void try_direct();
  void end_direct();
  [[nodiscard]] u64 alignment() const { return direct_ ? kPageBytes : 1; }
  /// Some file systems accept O_DIRECT, and then fail a transfer with EINVAL. Memory that a driver
  /// has mapped may give EFAULT. If `number` is such an `errno` value, this turns O_DIRECT off and
  /// returns true: the caller should retry once.
  [[nodiscard]] bool retries_through_cache(int number) const;
  /// Gives a pipe the largest buffer allowed. Does nothing to other files.
  void enlarge_pipe() const;

  /// Waits for some bytes from the current position, and returns their count: 0 only at the end.
  [[nodiscard]] u64 read(MutableBytes buffer) const;
  void write(Bytes bytes) const;

  /// Reads until at least `required` bytes have come. An earlier end of the file is an error.
  void read_at(u64 offset, MutableBytes buffer, u64 required) const;
  void write_at(u64 offset, Bytes bytes) const;

  /// Moves the descriptor's offset on, atomically, and returns where it stood.
  [[nodiscard]] u64 skip(u64 bytes) const;
  /// Reserves space, and by default extends the file. Returns false if the file system cannot.
  bool allocate(u64 offset, u64 bytes, int mode = 0) const;
  /// Gives back the space of the whole pages in a range, if the file system can.
  void discard(u64 offset, u64 bytes) const;
  /// Whether the file system can punch holes, which `discard` needs.
  [[nodiscard]] bool can_discard() const;
  /// Makes this file a reflink of `source`, which must be no smaller. Returns false if it cannot.
  [[nodiscard]] bool try_clone(const File& source) const;
  void truncate(u64 bytes) const;
  /// Sets the mtime, in the units of `modified_at`. Does nothing if the file system cannot.
  void set_modified(u64 nanoseconds) const;
  /// Starts writeback of the file's dirty pages, so that a later sync is short.
  void start_sync() const;
  void sync() const;
  /// Flushes all writes to the file system, where other machines see them. `durably` also syncs.
  void settle(bool durably) const;
  /// Names a file that has no name. Returns false, with `errno` set, if it cannot.
  [[nodiscard]] bool try_link(const std::string& path) const;
  /// Closes the file and reports a failure, as the destructor cannot.
  void close();

  /// Throws for the `errno` value `number`.
  [[noreturn]] void fail(int number, const char* action) const;
  [[noreturn]] void fail_truncated() const;

 private:
  /// Returns the bytes that a read or write moved: none if it must be tried again.
  [[nodiscard]] u64 moved(ssize_t result, short direction) const;

  int descriptor_;
  std::string name_;
  std::string space_remedy_;
  bool in_memory_ = false;
  bool copies_on_write_ = false;
  bool direct_ = false;
};

/// A new file without a name (O_TMPFILE) or, where the file system lacks that, with a hidden name.
struct NewFile {
  int descriptor = -1;  ///< Negative on failure, with `errno` set.
  HiddenPath path;
};

[[nodiscard]] NewFile create_unnamed(const std::string& folder, mode_t mode);

/// Removes a file. A missing file is not an error.
void remove_file(const std::string& path);

[[nodiscard]] inline u64 modified_at(const struct stat& status) {
  return static_cast<u64>(status.st_mtim.tv_sec) * 1'000'000'000 + status.st_mtim.tv_nsec;
}

/// Follows symbolic links. Returns nothing, with `errno` set, if there is no such file.
[[nodiscard]] std::optional<struct stat> status_of(const std::string& path);
/// Like `status_if_present`, but bypasses the cached status, as File::refresh does.
[[nodiscard]] std::optional<struct stat> fresh_status(const std::string& path);
/// Returns nothing only if the file does not exist. Throws for any other failure of `stat`.
[[nodiscard]] std::optional<struct stat> status_if_present(const std::string& path);

}  // namespace gpusort
