#include <algorithm>

#include "format/order_checker.hpp"
#include "gpusort/files.hpp"
#include "input/source_reader.hpp"
#include "job/budget.hpp"
#include "job/job.hpp"
#include "job/loops.hpp"
#include "plan/tuning.hpp"

namespace gpusort {

std::optional<Disorder> check_file(const std::string& input, const Layout& layout,
                                   const Options& options) {
  // One thread compares, and a few buffers keep it fed.
  constexpr u64 kPieceBytes = 512 * kKiB;
  constexpr u64 kRingBytes = 8 * kPieceBytes;

  const std::vector paths = {input};
  const Budget cap = host_budget(options);
  Source source(paths, "-", layout, options, cap);
  const Budget budget =
      working_budget(reading_job(Options(options).set_verify(false), source, cap, {}));
  StageClock clock;
  MemoryMeter memory;
  BufferRing ring(std::make_unique<HostRegion>(memory, kRingBytes), kPieceBytes);
  Io io(options.io(), budget.threads, clock);

  const u64 limit = source.schema().limit;

  RecordReader reader(source, 0, io, {.ahead = tuning::kMaxBuffers, .bytes = budget.run_size});
  OrderChecker checker(source.schema(), reader.origin(),
                       std::min(budget.host_bytes / tuning::kRecordShare, kMaxRecordBytes));
  std::optional<ByteView> disorder;
  Lease last;  // Keeps alive the piece that `disorder` may point into.
  const auto next_piece = [&] {
    last = {};
    return checker.records() < limit ? reader.next(ring) : std::nullopt;
  };
  const auto check_piece = [&](Lease piece) {
    last = std::move(piece);
    try {
      disorder = checker.feed(last.data(), [](ByteView) {});
    } catch (const RecordTooLong&) {
      checker.check_long_record([&]() -> Bytes {
        last = next_piece().value_or(Lease());
        return last.data();
      });
      throw;
    }
    return !disorder;
  };
  read_all(next_piece, {Progress::Phase::kReading, 0, source.record_bytes()},
           options.progress_callback(), check_piece);

  if (checker.records() >= limit) return std::nullopt;
  if (!disorder) {
    checker.finish();
    return std::nullopt;
  }
  Disorder found{checker.row(), source.header_bytes() + checker.bytes()};
  if (!source.schema().format.is_fixed())
    found.line.emplace(disorder->data, disorder->data + disorder->size);
  return found;
}

}  // namespace gpusort
