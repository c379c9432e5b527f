#include "pipeline/packing/extent_codec.hpp"

#include <cstring>
#include <ctime>

#include "plan/tuning.hpp"

namespace gpusort {
namespace {

constexpr ZstdSettings kSettings{tuning::kSpillZstdLevel, tuning::kSpillZstdHashBits,
                                 tuning::kSpillZstdMinMatch};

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
      coders_(std::vector<Coder>(plan.codecs)) {}

ObjectPool<ExtentCodec::Coder>::Handle ExtentCodec::take_coder() {
  ObjectPool<Coder>::Handle coder = coders_.take();
  if (!coder->scratch) {
    coder->scratch = backend_.make_staging(extent_bytes_, Backend::Staging::kReadable);
    coder->scratch->commit(extent_bytes_);
  }
  return coder;
}

u64 ExtentCodec::compress(BlockCodec& codec, Bytes source, u8* target) {
  const auto busy = clock_.busy(Stage::kCodec);
  const double start = thread_seconds();
  const u64 size =
      codec.compress(source, {target, source.size() - 1}, kSettings).value_or(source.size());
  governor_.observe(source.size(), size, thread_seconds() - start);
  return size;
}

u64 ExtentCodec::shrink(MutableBytes extent, double storage_seconds_per_byte) {
  if (!governor_.should_compress(storage_seconds_per_byte)) return extent.size();
  const ObjectPool<Coder>::Handle coder = take_coder();
  const u64 size = compress(coder->codec, extent, coder->scratch->data());
  if (size < extent.size()) std::memcpy(extent.data(), coder->scratch->data(), size);
  saved_bytes_ += extent.size() - size;
  return size;
}

double ExtentCodec::sample(const Batch& batch, u64 offset, u64 bytes) {
  const ObjectPool<Coder>::Handle coder = take_coder();
  const MutableBytes raw(coder->scratch->data(),
                         std::min({bytes, extent_bytes_ / 2, tuning::kGpuExtentBytes}));
  batch.gather(offset + (bytes - raw.size()) / 2, raw);
  return static_cast<double>(compress(coder->codec, raw, raw.data() + raw.size())) /
         static_cast<double>(raw.size());
}

bool ExtentCodec::upload(Bytes stored, const Address& target, u64 raw_size) {
  const ObjectPool<Coder>::Handle coder = take_coder();
  const MutableBytes raw(coder->scratch->data(), raw_size);
  auto busy = clock_.busy(Stage::kCodec);
  if (!coder->codec.decompress(stored, raw)) return false;
  busy.reset();
  target.upload(raw);
  return true;
}

}  // namespace gpusort
