#pragma once

namespace gpusort::cli {

/// Has the signals that users and batch systems send remove any temporary file that has a name, and
/// then end the process as they would have. Those that are ignored stay so. Call it before any
/// thread starts.
void clean_up_on_signals();

}  // namespace gpusort::cli
