// Trays on host threads, so that a machine without a GPU tests all of packing but nvCOMP.
#pragma once

#include "backend/backend.hpp"
#include "base/stage_clock.hpp"
#include "base/thread_pool.hpp"

namespace gpusort::test {

/// Takes only a few extents in each call. It has zstd, and lets zstd stand in for ANS too.
[[nodiscard]] std::shared_ptr<ExtentCoder> make_host_coder();

[[nodiscard]] std::unique_ptr<Tray> make_host_tray(std::unique_ptr<Region> memory,
                                                   std::shared_ptr<ExtentCoder> coder,
                                                   ThreadPool& pool, StageClock& clock);

}  // namespace gpusort::test
