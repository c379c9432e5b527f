#pragma once

#include "pipeline/packing/window_reads.hpp"
#include "pipeline/session.hpp"

namespace gpusort {

/// Carries out `reads`, and waits for them. Host threads check and decompress each extent, and copy
/// it to its load. The CPU reads raw extents straight into the load, if their tier allows that.
void unpack_on_host(Session& session, BufferRing& ring, std::span<const Read> reads);

}  // namespace gpusort
