// What a forecast shows of a CSV file.
#pragma once

#include <vector>

#include "format/schema.hpp"
#include "gpusort/stats.hpp"

namespace gpusort {

/// `header` says where the columns' names are.
[[nodiscard]] std::vector<Forecast::Detail> describe_csv(const Schema& schema,
                                                         const std::string& header);

}  // namespace gpusort
