#pragma once

#include "pipeline/session.hpp"
#include "run/window.hpp"

namespace gpusort {

/// Reads a window's blocks through `ring`, checks them, and uploads them one after the other to
/// `target`. If the window before is still at `earlier`, the blocks that they share come from
/// there.
void load_window(Session& session, BufferRing& ring, const Window& window, const Address& target,
                 const std::optional<Address>& earlier);

/// See Load::anchors.
[[nodiscard]] std::vector<u64> anchors_of(const Window& window);

/// Opens a batch on the `bytes` of a window that was loaded to `address`.
[[nodiscard]] std::unique_ptr<Batch> open_window(Session& session, const Address& address,
                                                 u64 bytes, std::span<const u64> anchors);

}  // namespace gpusort
