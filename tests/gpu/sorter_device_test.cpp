// Pushing from GPU memory and pulling into it. The parameter is the backend that sorts.
#ifdef GPUSORT_HAS_CUDA
#include <cuda_runtime_api.h>

#include <thread>

#include "gpu/driver.hpp"
#include "support/support.hpp"

namespace gpusort::test {
namespace {

class SorterOnDevice : public BackendTest {
 protected:
  static constexpr u64 kBufferBytes = 24 * kMiB;

  void SetUp() override {
    require_gpu();
    if (IsSkipped() || HasFailure()) return;
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    ASSERT_EQ(cudaMalloc(reinterpret_cast<void**>(&buffer), kBufferBytes), cudaSuccess);
  }

  void TearDown() override {
    if (buffer == nullptr) return;
    cudaFree(buffer);
    cudaStreamDestroy(stream);
  }

  /// Each push follows a copy that is only queued, and the next copy overwrites it.
  std::string through_gpu(const std::vector<std::string>& pushes, const Layout& layout,
                          const Options& chosen, u64 capacity) {
    Sorter sorter(layout, chosen);
    for (const std::string& bytes : pushes) {
      EXPECT_EQ(
          cudaMemcpyAsync(buffer + 1, bytes.data(), bytes.size(), cudaMemcpyHostToDevice, stream),
          cudaSuccess);
      sorter.push_device(buffer + 1, bytes.size(), stream);
    }
    sorter.finish();
    EXPECT_EQ(error_of([&] { std::ignore = sorter.pull_device(buffer, 1, stream); }).code(),
              ErrorCode::kInvalidArgument);
    std::string result;
    u64 records = 0;
    for (DeviceBatch batch; (batch = sorter.pull_device(buffer + 3, capacity, stream)).bytes > 0;
         records += batch.records) {
      result.resize(result.size() + batch.bytes);
      EXPECT_EQ(cudaMemcpy(&result[result.size() - batch.bytes], buffer + 3, batch.bytes,
                           cudaMemcpyDeviceToHost),
                cudaSuccess);
      EXPECT_EQ(cudaMemsetAsync(buffer, 0, kBufferBytes, stream), cudaSuccess);
    }
    own_stats = sorter.stats();
    EXPECT_EQ(own_stats.records_out, records);
    return result;
  }

  cudaStream_t stream = nullptr;
  char* buffer = nullptr;
  Stats own_stats;
};

TEST_P(SorterOnDevice, RecordsThatFitNeverBecomeRuns) {
  Random random(1);
  const std::vector<std::string> pushes = {random.bytes(500), random.bytes(9'000'000),
                                           random.bytes(3'000'000)};
  const Options chosen = options().set_memory(256 * kMiB).set_gpu_memory(256 * kMiB);
  EXPECT_TRUE(same_bytes(through_gpu(pushes, Layout::sort_benchmark(), chosen, 5'000'050),
                         sorted(join(pushes), Layout::sort_benchmark(), chosen)));
  EXPECT_EQ(own_stats.runs, 0U);
}

TEST_P(SorterOnDevice, LinesThatSpill) {
  Random random(2);
  const std::vector<std::string> pushes = {"top\n" + random.text(6 * kMiB, "abcdefghijklm\n") + 'x',
                                           random.text(3 * kMiB, "abcdef\n") + 'y'};
  const Layout layout = Layout::lines().header_lines(1).unique();
  for (const bool verify : {false, true}) {
    const Options chosen =
        options().set_memory(32 * kMiB).set_gpu_memory(16 * kMiB).set_verify(verify);
    EXPECT_TRUE(same_bytes(through_gpu(pushes, layout, chosen, 700'001),
                           sorted(join(pushes, "\n"), layout, chosen)));
    EXPECT_GT(own_stats.runs, 1U);
  }
}

TEST_P(SorterOnDevice, AThreadsCurrentDeviceIsLeftAsFound) {
  for (const bool has_one : {false, true}) {
    std::thread([&] {
      if (has_one) cudaSetDevice(0);
      Sorter sorter(Layout::lines(), options().set_run_size(2));
      sorter.push("b\na\n");
      sorter.finish();
      EXPECT_EQ(pull_all(sorter), "a\nb\n");
      CUcontext context = nullptr;
      check(Driver::get().current_context(&context));
      EXPECT_EQ(context != nullptr, has_one);
    }).join();
  }
}

GPUSORT_ON_BOTH_BACKENDS(SorterOnDevice);

}  // namespace

}  // namespace gpusort::test
#endif
