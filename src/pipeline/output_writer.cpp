#include "pipeline/output_writer.hpp"

#include <algorithm>

#include "plan/tuning.hpp"

namespace gpusort {

void OutputWriter::append(Bytes bytes) {
  append(bytes.size(), [&](u64 offset, MutableBytes target) {
    std::ranges::copy(bytes.subspan(offset, target.size()), target.begin());
  });
}

void OutputWriter::append(const Batch& batch) {
  append(batch.bytes(), [&](u64 offset, MutableBytes target) { batch.gather(offset, target); });
}

void OutputWriter::append(u64 size, const std::function<void(u64, MutableBytes)>& fill) {
  const u64 end = sent_ + open_.size() + size;
  const u64 ahead = end + std::min(size, expected_ / tuning::kOutputAheadShare);
  sink_.reserve(std::max(end, std::min(expected_, round_down(ahead, kHugePageBytes))));
  TaskGroup tasks;
  for (u64 offset = 0; offset < size;) {
    if (open_.size() == 0) open_ = ring_.acquire();
    tasks.check();
    const u64 held = open_.size();
    const MutableBytes target =
        open_.buffer().subspan(held, std::min(ring_.buffer_bytes() - held, size - offset));
    open_.set_data(0, held + target.size());
    if (open_.size() < ring_.buffer_bytes()) {
      fill(offset, target);
    } else {
      tasks.run(pool_, [this, &fill, offset, target, place = sent_,
                        piece = std::exchange(open_, {})]() mutable {
        fill(offset, target);
        sink_.write(place, std::move(piece));
      });
      sent_ += ring_.buffer_bytes();
      on_advance_(sent_);
    }
    offset += target.size();
  }
  tasks.wait();
}

u64 OutputWriter::flush() {
  const u64 place = std::exchange(sent_, sent_ + open_.size());
  if (open_.size() > 0) sink_.write(place, std::exchange(open_, {}));
  sink_.flush();
  on_advance_(sent_);
  return sent_;
}

u64 OutputWriter::finish() {
  const u64 size = sent_ + open_.size();
  if (open_.size() > 0) sink_.write(sent_, std::exchange(open_, {}));
  sink_.finish(size);
  on_advance_(size);
  return size;
}

}  // namespace gpusort
