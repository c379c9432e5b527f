#include "job/loops.hpp"

namespace gpusort {

void read_all(const std::function<std::optional<Lease>()>& next, Progress start,
              const Options::ProgressCallback& report, const std::function<bool(Lease)>& consume) {
  Progress progress = start;
  while (std::optional<Lease> piece = next()) {
    progress.bytes += piece->size();
    if (!consume(std::move(*piece))) return;
    report(progress);
  }
}

u64 write_all(const Writing& writing, const Options::ProgressCallback& report,
              const std::function<bool(OutputWriter&)>& append_next) {
  OutputWriter writer(writing.sink, writing.ring, writing.pool, [&](u64 bytes) {
    if (writing.total_bytes) report({Progress::Phase::kWriting, bytes, writing.total_bytes});
  });
  writer.append(writing.header);
  while (append_next(writer)) {
  }
  return writer.finish();
}

}  // namespace gpusort
