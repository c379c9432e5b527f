// The calls of nvCOMP 5 that we use. They are declared here, so that building needs none of its
// files.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "codec/chunking.hpp"
#include "run/run.hpp"

namespace gpusort {

/// The batched calls of one algorithm. Each call returns 0 on success.
struct Nvcomp {
  /// The options of all algorithms have this size, and are passed by value.
  struct Options {
    int variant = 0;
    char reserved[60] = {};
  };

  /// Null if the library is not installed.
  [[nodiscard]] static const Nvcomp* find(Chunking::Algorithm algorithm);
  [[nodiscard]] static const Nvcomp* find(Packing codec);

  Options options;
  int (*scratch_bytes)(std::size_t chunks, std::size_t chunk_bytes, Options, std::size_t* result,
                       std::size_t total_bytes);
  int (*most_compressed_bytes)(std::size_t chunk_bytes, Options, std::size_t* result);
  /// The arrays, which have an entry for each chunk, lie in the GPU's memory.
  int (*compress)(const void* const* sources, const std::size_t* sizes, std::size_t chunk_bytes,
                  std::size_t chunks, void* scratch, std::size_t scratch_bytes,
                  void* const* targets, std::size_t* compressed_sizes, Options, int* statuses,
                  cudaStream_t stream);
  int (*decoding_scratch_bytes)(std::size_t chunks, std::size_t chunk_bytes, Options,
                                std::size_t* result, std::size_t total_bytes);
  /// Damaged input is undefined behaviour.
  int (*decompress)(const void* const* sources, const std::size_t* sizes,
                    const std::size_t* capacities, std::size_t* raw_sizes, std::size_t chunks,
                    void* scratch, std::size_t scratch_bytes, void* const* targets, Options,
                    int* statuses, cudaStream_t stream);
};

/// Throws `kGpu` unless the `status` of a call or of a chunk is success.
void check_nvcomp(int status);

}  // namespace gpusort
