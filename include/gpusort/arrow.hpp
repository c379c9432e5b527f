// Sorting Arrow data, through Arrow's C stream interface. It needs no Arrow library.
#pragma once

#include "gpusort/export.h"
#include "gpusort/layout.hpp"
#include "gpusort/options.hpp"
#include "gpusort/stats.hpp"

struct ArrowArrayStream;

namespace gpusort {

/// Reads and sorts all of `input`, and makes `output` a stream of the result, with the same schema.
/// `layout` starts with `Layout::arrow()`. It releases `input`, also if it throws Error.
///
/// The sort's memory and temporary files are freed when `output` ends or is released. Its arrays
/// are the caller's, and outlive it. The result's counts in the returned Stats are still 0.
GPUSORT_API Stats sort_arrow(ArrowArrayStream* input, const Layout& layout, const Options& options,
                             ArrowArrayStream* output);

}  // namespace gpusort
