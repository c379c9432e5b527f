#include "run/journal.hpp"

#include "gpusort/error.hpp"

namespace gpusort {

void throw_other_reading() {
  throw Error(ErrorCode::kCorruption, "the stored runs were made for another reading of the inputs",
              "start over with an empty folder");
}

}  // namespace gpusort
