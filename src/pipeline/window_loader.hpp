#pragma once

#include "pipeline/session.hpp"
#include "run/window.hpp"

namespace gpusort {

/// Reads a window's blocks through `ring`, checks them, and uploads them one after the other to
/// `target`.
void load_window(Session& session, BufferRing& ring, const Window& window, u8* target);

}  // namespace gpusort
