#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>

#include "gpu/gpu_executor.cuh"
#include "gpu/regions.hpp"
#include "peers.hpp"
#include "stopwatch.hpp"

namespace gpusort::bench {
namespace {

struct Less {
  __device__ bool operator()(u64 a, u64 b) const { return a < b; }
};

struct MakePair {
  const u64* source;
  u64* keys;
  u32* values;

  __device__ void operator()(u64 i) const {
    keys[i] = source[i];
    values[i] = static_cast<u32>(i);
  }
};

/// `sort(scratch, scratch_bytes, keys, values, stream)` is one of CUB's calls.
template <class Sort>
double time_cub(Keys source, const Sort& sort) {
  MemoryMeter meter;
  const Stream stream{Device(0)};
  Arena memory(make_device_region(stream, meter, 40 * source.size() + 64 * kMiB));
  cub::DoubleBuffer keys(memory.take<u64>(source.size()), memory.take<u64>(source.size()));
  cub::DoubleBuffer values(memory.take<u32>(source.size()), memory.take<u32>(source.size()));
  std::size_t bytes = 0;
  check(sort(nullptr, bytes, keys, values, stream.get()));
  u8* scratch = memory.take<u8>(bytes);

  double seconds = 0;
  for (int round = 0; round < 2; ++round) {  // The first pays for touching the memory.
    launch_for_each(stream, source.size(),
                    MakePair{source.data(), keys.Current(), values.Current()});
    stream.finish();
    seconds = seconds_of([&] {
      check(sort(scratch, bytes, keys, values, stream.get()));
      stream.finish();
    });
  }
  return seconds;
}

}  // namespace

double time_cub_radix_sort(Keys source) {
  const auto count = static_cast<u32>(source.size());
  return time_cub(
      source, [=](void* scratch, std::size_t& bytes, auto& keys, auto& values, auto stream) {
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values, count, 0, 64, stream);
      });
}

double time_cub_merge_sort(Keys source) {
  const auto count = static_cast<u32>(source.size());
  return time_cub(source,
                  [=](void* scratch, std::size_t& bytes, auto& keys, auto& values, auto stream) {
                    return cub::DeviceMergeSort::StableSortPairs(
                        scratch, bytes, keys.Current(), values.Current(), count, Less{}, stream);
                  });
}

}  // namespace gpusort::bench
