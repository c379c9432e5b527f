#include "job/loops.hpp"

namespace gpusort {

u64 write_all(const Writing& writing, const Options::ProgressCallback& report,
              const std::function<bool(OutputWriter&)>& append_next) {
  OutputWriter writer(writing.sink, writing.ring, writing.pool, [&](u64 bytes) {
    if (writing.total_bytes) report({Progress::Phase::kWriting, bytes, writing.total_bytes});
  });
  if (writing.is_total_exact) writer.expect(writing.total_bytes.value_or(0));
  writer.append(writing.header);
  while (append_next(writer)) {
  }
  return writer.finish();
}

}  // namespace gpusort
