#pragma once

#include "pipeline/packing/window_reads.hpp"
#include "pipeline/session.hpp"

namespace gpusort {

/// Brings the blocks of windows into their loads, and checks them. On a GPU, the reads of one
/// window start while the last is still being unpacked. One thread at a time.
class WindowLoader {
 public:
  /// It reads through `ring`.
  WindowLoader(Session& session, BufferRing& ring) : session_(session), ring_(ring) {}

  /// Starts to put the window's blocks one after the other at `target`. If the window before is
  /// still at `earlier`, the blocks that they share may come from there.
  void load(const Window& window, const Address& target, const std::optional<Address>& earlier);

  /// Runs `task` in `group` once all windows so far are loaded, or fails the group if one cannot
  /// be. Such tasks run one at a time.
  template <class Task>
  void then(TaskGroup& group, Task task) {
    group.run(unpacker_, [this, task = std::move(task)]() mutable {
      unpacking_.check();
      task();
    });
  }

 private:
  /// Extents on their way into a tray, which then delivers them to their load.
  struct Consignment {
    GpuPacking::Loan tray;
    std::vector<Delivery> deliveries;
    u64 sent_bytes = 0;   ///< What the bundles so far take of the tray.
    u64 local_bytes = 0;  ///< The size of the extents that are on this GPU already.
    TaskGroup arriving;
  };

  /// Takes reads from the front of `reads` until the tray is full.
  void fill_tray(Consignment& consignment, std::span<const Read>& reads);
  void upload(Bundle& bundle, Consignment& consignment, Worker& worker);
  void unpack_through_trays(std::span<const Read> reads);
  void copy_shared(const Window& window, std::span<const SharedBlock> held, const Address& earlier,
                   std::span<const Address> targets);

  Session& session_;
  BufferRing& ring_;
  // All that trays write to loads runs on this thread, in order.
  ThreadPool unpacker_{1};
  TaskGroup unpacking_;
};

/// See Load::anchors.
[[nodiscard]] std::vector<u64> anchors_of(const Window& window);

/// Opens a batch on the `bytes` of a window that was loaded to `address`.
[[nodiscard]] std::unique_ptr<Batch> open_window(Session& session, const Address& address,
                                                 u64 bytes, std::span<const u64> anchors);

}  // namespace gpusort
