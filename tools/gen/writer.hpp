#pragma once

#include "dataset.hpp"
#include "sink.hpp"

namespace gpusort::gen {

/// Writes all of `dataset` to `sink` and finishes it. The bytes do not depend on `threads`.
void write_dataset(const Dataset& dataset, Sink& sink, unsigned threads);

}  // namespace gpusort::gen
