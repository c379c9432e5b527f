#pragma once

#include <functional>
#include <shared_mutex>
#include <string>
#include <utility>

namespace gpusort {

/// A file's passing name. It is removed with this object, or by `abandon_temporary_files`.
class HiddenPath {
 public:
  HiddenPath() = default;
  /// Has `create` make a file of a name in `folder` that no other process will choose. It stays
  /// empty if that returns false, and keeps `errno`.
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

/// While this lasts, `abandon_temporary_files` waits.
[[nodiscard]] std::shared_lock<std::shared_mutex> hold_off_abandoning();

}  // namespace gpusort
