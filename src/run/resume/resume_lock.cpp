#include "run/resume/resume_lock.hpp"

#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <thread>

#include "base/machine.hpp"
#include "io/folder.hpp"

namespace gpusort {
namespace {

constexpr std::string_view kLockStem = "gpusort.lock-";

/// A file system that has no locks grants every one.
bool try_flock(const File& file) {
  if (::flock(file.descriptor(), LOCK_EX | LOCK_NB) == 0) return true;
  if (errno == ENOSYS || errno == ENOLCK || errno == EOPNOTSUPP) return true;
  if (errno != EWOULDBLOCK && errno != EINTR) file.fail(errno, "lock");
  return false;
}

File open_lock(const std::string& path) { return File::create(path, 0600, "free some space"); }

}  // namespace

std::unique_ptr<ResumeLock> ResumeLock::take(const File& folder) {
  // Retry, because a process that was just killed holds its locks until the kernel has freed its
  // memory. Also, two attempts that start together both back off, each for a random time.
  for (int tries = 0; tries < 50; ++tries) {
    const u64 token = draw_token();
    if (try_flock(folder)) {  // Excludes release 0.1, which takes only this lock.
      std::unique_ptr<ResumeLock> lock(
          new ResumeLock(folder, std::string(kLockStem) + std::to_string(token)));
      if (try_flock(lock->file_.emplace(open_lock(lock->path_))) && lock->remove_other_locks())
        return lock;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5 + token % 10));
  }
  return nullptr;
}

ResumeLock::ResumeLock(const File& folder, const std::string& name)
    : folder_(folder),
      path_(folder.name() + '/' + name),
      on_machine_(MachineLock::try_take(name)) {}

ResumeLock::~ResumeLock() {
  file_.reset();  // Close first: NFS and FUSE rename an open file instead of unlinking it.
  if (::unlink(path_.c_str()) == 0) ::fsync(folder_.descriptor());
}

bool ResumeLock::remove_other_locks() {
  for (const std::string& name : names_in(folder_.name())) {
    const std::string path = folder_.name() + '/' + name;
    if (!name.starts_with(kLockStem) || path == path_) continue;
    if (!MachineLock::try_take(name) || !try_flock(open_lock(path))) return false;
    remove_file(path);
    has_taken_over_ = true;
  }
  return true;
}

}  // namespace gpusort
