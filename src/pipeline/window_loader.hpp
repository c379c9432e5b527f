#pragma once

#include "pipeline/session.hpp"
#include "run/window.hpp"

namespace gpusort {

/// Reads a window's blocks through `ring`, checks them, and uploads them one after the other to
/// `target`. Then it gives back the space of those that no later window needs.
void load_window(Session& session, BufferRing& ring, const Window& window, u8* target);

}  // namespace gpusort
