#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/machine_lock.hpp"
#include "base/thread_pool.hpp"
#include "io/file.hpp"
#include "output/name_pattern.hpp"
#include "output/spare_drafts.hpp"
#include "run/store/packet_log.hpp"

namespace gpusort {

/// A hidden folder for the files of a split output, until all are whole and take their names. It
/// is removed with all that is still in it. It holds few descriptors and little memory, however
/// many files there are.
class DraftFolder {
 public:
  static constexpr u64 kMemoryBytes = 64 * kKiB;

  struct Setup {
    std::string path;
    bool sync = true;
    /// Whether other attempts may publish the same files at the same time. If so, a file that has
    /// its name always keeps it.
    bool has_rivals = false;
    std::function<void()> last_check;  ///< Called before the first file takes its name.
  };

  /// Creates the folder, or empties it if an earlier attempt has left it.
  DraftFolder(NamePattern pattern, Setup setup);
  ~DraftFolder();

  /// Whether no sort on this machine has a folder of that name, without the path to it.
  [[nodiscard]] static bool is_unused(const std::string& name) {
    return MachineLock::try_take(name).has_value();
  }

  /// See SpareDrafts. The labels must then all differ.
  void reserve(u64 count, u64 bytes, const HugePageBudget& budget, StageClock& clock) {
    if (!spares_) spares_.emplace(setup_.path, count, bytes, budget, clock);
  }
  /// Creates the draft of the file that has `label`. After `reserve`, it may not be empty. Throws
  /// if it could not replace an old file.
  [[nodiscard]] File create(const std::string& label);
  /// Takes back a draft that is whole, to sync and close it.
  void keep(File draft);

  /// Gives all files their names. If that throws, and it has no rivals, none has its name, and the
  /// old files are back.
  void publish();

 private:
  /// Drafts are synced this many at a time, so that they share a commit of the file system's
  /// journal.
  static constexpr unsigned kOpenDrafts = 16;

  [[nodiscard]] std::string new_path(const std::string& label) const {
    return setup_.path + "/n" + label;
  }
  [[nodiscard]] std::string old_path(const std::string& label) const {
    return setup_.path + "/o" + label;
  }
  [[nodiscard]] std::string read_label(u64& offset) const;
  void close_drafts();
  /// Moves the drafts in, and keeps `end` past the label that it has come to.
  void move_all_in(u64& end) const;
  void move_in(const std::string& label) const;
  /// Undoes `move_in` for the labels before `end`. Returns false if an old file is not back.
  [[nodiscard]] bool try_move_out(u64 end) const noexcept;
  void remove() const noexcept;

  const NamePattern pattern_;
  const Setup setup_;
  const std::optional<MachineLock> lock_;
  PacketLog labels_;
  std::optional<SpareDrafts> spares_;
  std::vector<File> drafts_;
  bool has_old_files_ = false;  // Whether it holds some that a failure could not put back.
  ThreadPool syncing_{kOpenDrafts};
  const OnAbandoning on_abandoning_{[this] { remove(); }};
};

}  // namespace gpusort
