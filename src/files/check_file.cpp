#include <algorithm>

#include "format/order_checker.hpp"
#include "gpusort/files.hpp"
#include "input/source_reader.hpp"
#include "job/resources.hpp"
#include "plan/tuning.hpp"

namespace gpusort {

std::optional<Disorder> check_file(const std::string& input, const Layout& layout,
                                   const Options& options) {
  // One thread compares, and a few buffers keep it fed.
  constexpr u64 kPieceBytes = 512 * kKiB;
  constexpr u64 kRingBytes = 8 * kPieceBytes;

  Budget budget = host_budget(options);
  const std::vector paths = {input};
  Source source(paths, "-", layout, options, budget);
  budget.lend(source.inputs().decoder_bytes());
  StageClock clock;
  MemoryMeter memory;
  BufferRing ring(std::make_unique<HostRegion>(memory, kRingBytes), kPieceBytes);
  Io io(options.io(), budget.threads, clock);

  const u64 limit = source.schema().limit;
  Progress progress{Progress::Phase::kReading, 0, source.record_bytes()};

  RecordReader reader(source, 0, io, {.ahead = tuning::kMaxBuffers, .bytes = budget.run_size});
  OrderChecker checker(source.schema(), reader.origin(),
                       std::min(budget.host_bytes / tuning::kRecordShare, kMaxRecordBytes));
  Lease piece;
  const auto next_piece = [&]() -> Bytes {
    piece = {};
    piece = reader.next(ring).value_or(Lease());
    return piece.data();
  };
  while (checker.records() < limit && !next_piece().empty()) {
    std::optional<ByteView> record;
    try {
      record = checker.feed(piece.data(), [](ByteView) {});
    } catch (const RecordTooLong&) {
      checker.check_long_record(next_piece);
      throw;
    }
    if (record && checker.records() < limit) {
      Disorder disorder{checker.row(), source.header_bytes() + checker.bytes()};
      if (!source.schema().format.is_fixed()) {
        disorder.line.emplace(record->data, record->data + record->size);
      }
      return disorder;
    }
    progress.bytes += piece.size();
    options.progress_callback()(progress);
  }
  if (checker.records() < limit) checker.finish();
  return std::nullopt;
}

}  // namespace gpusort
