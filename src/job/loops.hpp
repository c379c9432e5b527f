// The read loop and the write loop of every driver.
#pragma once

#include <functional>
#include <optional>

#include "base/errors.hpp"
#include "gpusort/options.hpp"
#include "pipeline/output_writer.hpp"

namespace gpusort {

/// The progress callback of `options`, which first throws if their cancel flag is set.
[[nodiscard]] inline Options::ProgressCallback progress_to(const Options& options) {
  return [flag = options.cancel_flag(), report = options.progress_callback()](const Progress& now) {
    if (flag && *flag) throw_cancelled();
    report(now);
  };
}

/// Hands each piece of `reader`, a SourceReader or a HeadStart, to `consume`, until there is none
/// or that returns false. It reports progress from `start` on.
template <class Reader>
void read_all(Reader& reader, BufferRing& ring, const Progress& start,
              const Options::ProgressCallback& report, const std::function<bool(Lease)>& consume) {
  while (std::optional<Lease> piece = reader.next(ring)) {
    if (!consume(std::move(*piece))) return;
    report({start.phase, start.bytes + reader.done_bytes(), start.total_bytes});
  }
}

/// What an output is written with. The sink must be destroyed before the ring.
struct Writing {
  Sink& sink;
  BufferRing& ring;
  ThreadPool& pool;
  Bytes header;
  std::optional<u64> total_bytes;  ///< Without it, no progress is reported.
  bool is_total_exact = false;
};

/// Writes the header, and calls `append_next` until it returns false. Waits for all writes, and
/// returns the output's size.
u64 write_all(const Writing& writing, const Options::ProgressCallback& report,
              const std::function<bool(OutputWriter&)>& append_next);

}  // namespace gpusort
