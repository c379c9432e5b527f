#include "input/input_stream.hpp"

#include <utility>

namespace gpusort {

InputStream::InputStream(Source& source, std::size_t index, StageClock& clock,
                         std::atomic<u64>& progress)
    : source_(source),
      index_(index),
      input_(source.enter(index)),
      entry_(source.entry(index)),
      clock_(clock),
      progress_(progress) {}

u64 InputStream::read(MutableBytes target) {
  if (line_end_) return take_front(*line_end_, target);
  const auto busy = clock_.busy(input_.is_decoded() ? Stage::kCodec : Stage::kRead);
  const u64 count = input_.read(target);
  bytes_ += count;
  const u64 done = source_.counts_stored_bytes() ? input_.stored_consumed() : bytes_;
  progress_ += done - std::exchange(counted_, done);
  if (count > 0) {
    last_byte_ = target[count - 1];
    return count;
  }
  source_.check_size(index_, bytes_);
  const bool has_lines = bytes_ > 0 && !source_.schema().format.is_fixed();
  line_end_ = has_lines ? as_bytes(missing_line_end(last_byte_, entry_.line_end)) : Bytes();
  return take_front(*line_end_, target);
}

}  // namespace gpusort
