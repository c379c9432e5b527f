// Stands in for this folder in a build without CUDA.
#include "base/mention.hpp"
#include "gpu/chunk_compressor.hpp"
#include "gpu/gpu_backend.hpp"
#include "gpu/traits.hpp"
#include "gpusort/error.hpp"

namespace gpusort {
namespace {

[[noreturn]] void refuse() {
  throw Error(ErrorCode::kGpu, "this build has no GPU backend",
              "build again with nvcc, or use " + mention(Setting::kBackend, "cpu"));
}

}  // namespace

int current_gpu() { return 0; }

u64 start_gpu(int /*device*/) { refuse(); }

GpuTraits gpu_traits(int /*device*/) { refuse(); }

std::unique_ptr<Backend> make_gpu_backend(int /*device*/, const Plan& /*plan*/,
                                          ThreadPool& /*pool*/, MemoryMeter& /*host_memory*/,
                                          MemoryMeter& /*gpu_memory*/, StageClock& /*clock*/) {
  refuse();
}

bool has_nvcomp() { return false; }

u64 least_compressor_bytes(int /*device*/, const Chunking& /*chunking*/) { refuse(); }

std::unique_ptr<ChunkCompressor> make_chunk_compressor(int /*device*/, const Chunking& /*chunking*/,
                                                       u64 /*gpu_bytes*/,
                                                       MemoryMeter& /*gpu_memory*/,
                                                       StageClock& /*clock*/) {
  refuse();
}

void copy_on_stream(void* /*target*/, const void* /*source*/, u64 /*bytes*/, void* /*stream*/) {
  refuse();
}

void wait_for_stream(void* /*stream*/) { refuse(); }

}  // namespace gpusort
