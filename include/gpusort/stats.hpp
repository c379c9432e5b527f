// What a sort plans to do, and what it did.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpusort/export.h"

namespace gpusort {

/// The times of one stage: "read", "upload", "kernels", "download", "checksum", "codec" or "write".
struct StageTiming {
  std::string name;
  double busy_seconds = 0;        ///< With at least one operation in flight.
  double waiting_seconds = 0;     ///< With no operation in flight.
  double overlapped_seconds = 0;  ///< Busy while another stage was too.
};

/// The times of one phase: "start", "input", "merge" (all passes but the last) or "output".
struct Timing {
  std::string name;
  double seconds = 0;
  double read_and_write_seconds = 0;  ///< With reads and writes both in flight.
  double all_busy_seconds = 0;        ///< With reads, copies, kernels and writes all in flight.
  std::vector<StageTiming> stages;
};

struct Stats {
  std::string backend;  ///< "gpu" or "cpu".
  std::string io;       ///< "uring" if any file went through io_uring, else "threads".
  std::uint64_t records_in = 0;
  std::uint64_t records_out = 0;
  std::uint64_t bytes_in = 0;
  std::uint64_t bytes_out = 0;
  std::uint64_t runs = 0;  ///< 0 if the input was sorted as one batch.
  std::uint64_t merge_passes = 0;
  std::uint64_t spill_bytes_written = 0;
  std::uint64_t spill_bytes_read = 0;
  std::uint64_t peak_host_bytes = 0;
  std::uint64_t peak_gpu_bytes = 0;  ///< On the GPU with the highest peak.
  double seconds = 0;
  std::vector<StageTiming> stages;
  std::vector<Timing> phases;
  std::string bottleneck;  ///< The stage that was busy longest.
  /// The batches and windows that each worker took. A sort has one worker for each GPU that was
  /// named.
  std::vector<std::uint64_t> worker_batches;
  /// What compressed the output: "nvcomp" on a GPU, "host", or "none".
  std::string output_compressor = "none";
  std::uint64_t gpu_run_bytes = 0;  ///< The bytes of runs that stayed in GPU memory.
  /// The codec that saved most bytes of runs: "zstd" on the host, "nvcomp-zstd", "nvcomp-ans", or
  /// "none".
  std::string run_codec = "none";
  std::string staging = "plain";  ///< The ring into the backend: "plain" or "write-combined".
};

[[nodiscard]] GPUSORT_API std::string to_json(const Stats& stats);

/// What a sort would do. The counts are estimates where records vary in size.
struct Forecast {
  /// Something that was detected in the input, in words for people.
  struct Detail {
    std::string name;
    std::string value;
  };

  std::string format;  ///< A description for people.
  std::string backend;
  unsigned threads = 0;
  std::uint64_t host_bytes = 0;
  std::uint64_t gpu_bytes = 0;
  std::uint64_t batch_bytes = 0;
  std::uint64_t block_bytes = 0;
  std::vector<std::string> temp_dirs;

  /// The fields below are valid only if `input_bytes` is set.
  std::optional<std::uint64_t> input_bytes;
  std::uint64_t runs = 0;
  std::uint64_t merge_passes = 0;
  std::uint64_t window_bytes = 0;
  std::uint64_t run_memory_bytes = 0;  ///< The bytes of runs that stay in host memory.
  std::uint64_t temp_bytes = 0;        ///< Before any compression.

  std::string output_compressor = "none";  ///< As in Stats.
  std::vector<Detail> details;
  std::uint64_t gpu_run_bytes = 0;  ///< The bytes of runs that stay in GPU memory.
};

}  // namespace gpusort
