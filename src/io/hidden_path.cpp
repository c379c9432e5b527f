#include "io/hidden_path.hpp"

#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <set>

#include "base/machine.hpp"
#include "gpusort/files.hpp"

namespace gpusort {
namespace {

struct Registry {
  std::shared_mutex abandoning;
  std::mutex mutex;
  std::set<std::string> paths;
  std::set<const std::function<void()>*> undos;
};

/// Never destroyed, since a signal may come while the process exits.
Registry& registry() {
  static Registry& instance = *new Registry;
  return instance;
}

}  // namespace

HiddenPath::HiddenPath(const std::string& folder,
                       const std::function<bool(const std::string&)>& create) {
  std::string path = folder + "/.gpusort-" + std::to_string(draw_token());
  const std::lock_guard lock(registry().mutex);
  const auto entry = registry().paths.insert(path).first;
  if (create(path)) {
    path_ = std::move(path);
    return;
  }
  const int cause = errno;
  registry().paths.erase(entry);
  errno = cause;
}

HiddenPath::~HiddenPath() {
  if (path_.empty()) return;
  const std::lock_guard lock(registry().mutex);
  ::unlink(path_.c_str());
  registry().paths.erase(path_);
}

OnAbandoning::OnAbandoning(std::function<void()> undo) : undo_(std::move(undo)) {
  const std::lock_guard lock(registry().mutex);
  registry().undos.insert(&undo_);
}

OnAbandoning::~OnAbandoning() {
  const std::lock_guard lock(registry().mutex);
  registry().undos.erase(&undo_);
}

std::shared_lock<std::shared_mutex> hold_off_abandoning() {
  return std::shared_lock(registry().abandoning);
}

void abandon_temporary_files() {
  registry().abandoning.lock();
  registry().mutex.lock();  // Never unlocked, so that no new hidden file is made.
  for (const std::string& path : registry().paths) ::unlink(path.c_str());
  for (const std::function<void()>* undo : registry().undos) (*undo)();
}

}  // namespace gpusort
