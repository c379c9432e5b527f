#pragma once

#include "base/types.hpp"

namespace gpusort {

/// Makes the frames of one compressed format. One thread at a time.
class FrameWriter {
 public:
  virtual ~FrameWriter() = default;

  /// Returns `data` as one whole frame, which lasts until the next call.
  [[nodiscard]] virtual Bytes compress(Bytes data) = 0;
};

}  // namespace gpusort
