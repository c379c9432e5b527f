#include "pipeline/extent_codec.hpp"

#include <cstring>
#include <ctime>

#include "plan/tuning.hpp"

namespace gpusort {
namespace {

/// Unlike the wall clock, this does not count the time that other threads had the processor.
double thread_seconds() {
  timespec now{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

}  // namespace

ExtentCodec::ExtentCodec(const Plan& plan, Backend& backend, StageClock& clock)
    : extent_bytes_(plan.extent_bytes),
      backend_(backend),
      clock_(clock),
      governor_(plan.budget.compression, plan.codecs),
      workers_(std::vector<Worker>(plan.codecs)) {}

Turns<ExtentCodec::Worker>::Turn ExtentCodec::take_worker() {
  Turns<Worker>::Turn worker = workers_.take();
  if (!worker->scratch) {
    worker->scratch = backend_.make_staging(extent_bytes_, Backend::Staging::kReadable);
    worker->scratch->commit(extent_bytes_);
  }
  return worker;
}

u64 ExtentCodec::store(Bytes raw, u8* target, double storage_seconds_per_byte) {
  if (governor_.should_compress(storage_seconds_per_byte)) {
    const Turns<Worker>::Turn worker = take_worker();
    const auto busy = clock_.busy(Stage::kCodec);
    const double start = thread_seconds();
    const std::optional<u64> size = worker->codec.compress(
        raw, {worker->scratch->data(), raw.size() - 1}, tuning::kSpillZstdLevel);
    governor_.observe(raw.size(), size.value_or(raw.size()), thread_seconds() - start);
    if (size) {
      std::memcpy(target, worker->scratch->data(), *size);
      return *size;
    }
  }
  if (target != raw.data()) std::memmove(target, raw.data(), raw.size());
  return raw.size();
}

bool ExtentCodec::upload(Bytes stored, u8* target, u64 raw_size) {
  const Turns<Worker>::Turn worker = take_worker();
  const MutableBytes raw(worker->scratch->data(), raw_size);
  auto busy = clock_.busy(Stage::kCodec);
  if (!worker->codec.decompress(stored, raw)) return false;
  busy.reset();
  backend_.upload(target, raw);
  return true;
}

}  // namespace gpusort
