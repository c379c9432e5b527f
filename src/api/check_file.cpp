#include <algorithm>

#include "api/resources.hpp"
#include "api/source.hpp"
#include "format/order_checker.hpp"
#include "gpusort/files.hpp"

namespace gpusort {

std::optional<Disorder> check_file(const std::string& input, const Layout& layout,
                                   const Options& options) {
  // One thread compares, and a few buffers keep it fed.
  constexpr u64 kPieceBytes = 512 * kKiB;
  constexpr u64 kRingBytes = 16 * kPieceBytes;

  const Budget budget = host_budget(options);
  Source source({input}, "-", layout, options, budget.host_bytes);
  StageClock clock;
  MemoryMeter memory;
  BufferRing ring(std::make_unique<HostRegion>(memory, kRingBytes), kPieceBytes);
  Io io(options.io(), budget.threads, clock);

  OrderChecker checker(source.schema());
  const u64 limit = source.schema().limit;
  Progress progress{Progress::Phase::kReading, 0, source.record_bytes()};

  SourceReader reader(source, io);
  for (std::optional<Lease> piece; checker.records() < limit && (piece = reader.next(ring));) {
    const std::optional<ByteView> record = checker.feed(piece->data(), [](ByteView) {});
    if (record && checker.records() < limit) {
      Disorder disorder{source.header().lines + checker.records() + 1,
                        source.header().bytes.size() + checker.bytes()};
      if (!source.schema().format.is_fixed()) {
        disorder.line.emplace(record->data, record->data + record->size);
      }
      return disorder;
    }
    progress.bytes += piece->size();
    options.progress_callback()(progress);
  }
  return std::nullopt;
}

}  // namespace gpusort
