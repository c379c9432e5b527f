#pragma once

#include <functional>
#include <shared_mutex>
#include <string>
#include <utility>

namespace gpusort {

/// A file's temporary name. It is unlinked by the destructor, or by `abandon_temporary_files`.
class HiddenPath {
 public:
  HiddenPath() = default;
  /// Calls `create` with a unique path in `folder`. If `create` returns false, this object stays
  /// empty and `errno` is preserved.
  HiddenPath(const std::string& folder, const std::function<bool(const std::string&)>& create);
  HiddenPath(HiddenPath&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  HiddenPath& operator=(HiddenPath&& other) noexcept {
    std::swap(path_, other.path_);
    return *this;
  }
  ~HiddenPath();

  /// Empty if there is none.
  [[nodiscard]] const std::string& get() const { return path_; }

 private:
  std::string path_;
};

/// While it lives, `abandon_temporary_files` calls `undo`, which must not throw.
class OnAbandoning {
 public:
  explicit OnAbandoning(std::function<void()> undo);
  OnAbandoning(const OnAbandoning&) = delete;
  OnAbandoning& operator=(const OnAbandoning&) = delete;
  ~OnAbandoning();

 private:
  const std::function<void()> undo_;
};

/// `abandon_temporary_files` waits while the returned lock is held.
[[nodiscard]] std::shared_lock<std::shared_mutex> hold_off_abandoning();

}  // namespace gpusort
