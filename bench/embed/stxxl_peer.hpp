#pragma once

#include <string>

#include "tally.hpp"

namespace gpusort::bench {

/// Pushes `records` through `stxxl::sorter` on all threads, spilling to `folder`.
[[nodiscard]] Tally sort_with_stxxl(std::span<const std::byte> records, std::uint64_t memory,
                                    const std::string& folder, Tally tally);

}  // namespace gpusort::bench
