#pragma once

#include <map>
#include <mutex>
#include <string>

#include "io/file.hpp"

namespace gpusort::test {

/// Plays the disk under a folder: it knows what has been synced, and can drop the rest.
/// One at a time.
class Disk {
 public:
  enum class Loss {
    kNothing,   ///< Only the process died.
    kContents,  ///< Of files since their last sync. Holes have reached the disk at once.
    kAll,       ///< Also the names in folders since their last sync.
  };

  /// All that is in `root` now counts as synced.
  explicit Disk(std::string root);
  Disk(const Disk&) = delete;
  Disk& operator=(const Disk&) = delete;
  ~Disk();

  /// Leaves in the folder what a crash would. No sort may be running.
  void crash(Loss loss);

  /// For the wrappers. They are thread-safe, and do nothing while there is no Disk.
  static void on_sync(int descriptor);
  static void on_hole(int descriptor, u64 offset, u64 bytes);

 private:
  /// A file or a folder, as last synced.
  struct Node {
    File pin;  ///< Keeps its inode's number from being used again.
    struct stat status{};
    std::string bytes;
    std::map<std::string, Node*> names;
  };

  Node& node_at(const std::string& path);
  void sync(const std::string& path);
  void sync_tree(bool with_files);
  void restore(const Node& node, const std::string& path);

  const std::string root_;
  std::mutex mutex_;
  std::map<ino_t, Node> nodes_;
  std::map<const Node*, std::string> restored_;  // The first name of each, during a crash.
};

}  // namespace gpusort::test
