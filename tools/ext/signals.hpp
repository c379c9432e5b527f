#pragma once

namespace gpusort::cli {

/// Handles the signals that users and batch systems send: removes any named temporary files, then
/// ends the process as the signal would have. Ignored signals stay ignored. Call it before any
/// thread starts.
void clean_up_on_signals();

}  // namespace gpusort::cli
