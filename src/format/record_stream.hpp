#pragma once

#include "base/byte_stream.hpp"
#include "format/row_errors.hpp"

namespace gpusort {

/// The records of one input, after its header. The last has its terminator.
class RecordStream : public ByteStream {
 public:
  [[nodiscard]] virtual Origin origin() const = 0;
  /// Whether a read may have to wait for another program.
  [[nodiscard]] virtual bool is_pipe() const = 0;
  /// Whether that program has written nothing new, even after a moment.
  [[nodiscard]] virtual bool is_stalled() const = 0;
};

}  // namespace gpusort
