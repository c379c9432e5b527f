// BED, VCF, GFF, SAM and pairs: lines of tab-separated fields, sorted by sequence and position.
#pragma once

#include "format/format.hpp"

namespace gpusort {

extern const Format kGenomeFormat;

}  // namespace gpusort
