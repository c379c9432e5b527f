#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/machine_lock.hpp"
#include "base/types.hpp"

namespace gpusort {

/// One sort's claim to default shares of memory, which other sorts on this machine respect.
///
/// The first call for the host, or for a GPU, takes the lowest free slot of that memory, at the
/// cost of one descriptor. Later calls reuse that slot and its measurement. Each host memory limit
/// and each GPU has slots of its own. One thread at a time.
class MemoryClaim {
 public:
  /// The default host budget, if files on a tmpfs are going to take `file_bytes` of the memory.
  [[nodiscard]] u64 host_bytes(u64 file_bytes = 0);
  /// The default cap on the GPU with this `id`, which has `free` bytes.
  [[nodiscard]] u64 gpu_bytes(const std::string& id, u64 free);

  /// Gives back all slots, for a sort that has ended while its budget lives on.
  void release() noexcept { locks_.clear(); }

 private:
  struct Slot {
    u64 number = 0;
    u64 available = 0;  ///< The memory that was available when the slot was taken.
  };
  using ShareOf = u64 (*)(u64 available, u64 slot);

  Slot take_slot(const std::string& memory, u64 available, ShareOf share_of);

  std::optional<Slot> host_;
  std::map<std::string, Slot> gpus_;
  std::vector<MachineLock> locks_;
};

}  // namespace gpusort
