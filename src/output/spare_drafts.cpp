#include "output/spare_drafts.hpp"

#include <algorithm>
#include <cstdio>

#include "gpusort/error.hpp"
#include "io/output_file.hpp"
#include "io/sink.hpp"

namespace gpusort {

SpareDrafts::SpareDrafts(std::string folder, u64 count, u64 bytes, const HugePageBudget& budget,
                         StageClock& clock)
    : folder_(std::move(folder)), left_(count), pool_(budget.threads) {
  const HugePageBudget each{static_cast<unsigned>(std::max<u64>(budget.threads / count, 1)),
                            budget.step_bytes};
  for (u64 number = 0; number < count; ++number) {
    reserving_.run(pool_, [this, number, bytes, each, &clock] {
      if (is_abandoned_) return;
      try {
        auto hold = hold_off_abandoning();
        const File file = File::create(path_of(number), 0666, output_remedy());
        hold.unlock();
        const std::unique_ptr<Sink> sink = make_mapped_sink(file, 0, clock, each);
        sink->reserve(bytes);
        sink->finish(bytes);
      } catch (const Error&) {
        // A failed preallocation is no error: the output file may be smaller, and still fit.
        std::remove(path_of(number).c_str());
      }
    });
  }
}

bool SpareDrafts::try_move_to(const std::string& path) {
  reserving_.wait();
  if (left_ == 0) return false;
  return std::rename(path_of(--left_).c_str(), path.c_str()) == 0;
}

}  // namespace gpusort
