// A bit flips at each step between the bytes read and the bytes written, and --verify finds it.
#include <libdeflate.h>
#include <zstd.h>

#include <algorithm>

#include "faults/injector.hpp"
#include "support/support.hpp"

namespace gpusort::test {

GPUSORT_WRAP(size_t, ZSTD_compress2, ZSTD_CCtx* context, void* target, size_t capacity,
             const void* source, size_t bytes) {
  const size_t size = real_ZSTD_compress2(context, target, capacity, source, bytes);
  if (size <= capacity) perhaps_flip(Fault::kFlippedInMemory, {static_cast<u8*>(target), size});
  return size;
}

GPUSORT_WRAP(size_t, libdeflate_deflate_compress, libdeflate_compressor* compressor,
             const void* source, size_t bytes, void* target, size_t capacity) {
  const size_t size = real_libdeflate_deflate_compress(compressor, source, bytes, target, capacity);
  perhaps_flip(Fault::kFlippedInMemory, {static_cast<u8*>(target), size});
  return size;
}

namespace {

struct Route {
  const char* name = "";
  const char* output = "out";
  u64 run_size = kGiB;
  SpillCompression spill = SpillCompression::kNone;
  bool is_unique = false;
  bool is_merge = false;
};

constexpr Route kRoutes[] = {
    {.name = "one_batch"},
    {.name = "runs", .run_size = 1000},
    {.name = "compressed_runs", .run_size = 1000, .spill = SpillCompression::kZstd},
    {.name = "unique", .run_size = 1000, .is_unique = true},
    {.name = "merge", .run_size = 1000, .is_merge = true},
    {.name = "zstd", .output = "out.zst"},
    {.name = "gzip", .output = "out.gz"},
};

class FlippedBits : public ::testing::TestWithParam<Route> {
 protected:
  enum class Ending { kRight, kWrong, kRefused };

  FlippedBits() {
    Random random(1);
    std::vector<std::string> all;
    for (const char* name : {"a", "b"}) {
      std::vector<std::string> lines(150);
      for (std::string& line : lines) line = random.text(8, "ab") + " and a payload\n";
      if (GetParam().is_merge) std::ranges::sort(lines);
      inputs_.push_back(scratch_.write(name, join(lines)));
      all.insert(all.end(), lines.begin(), lines.end());
    }
    std::ranges::sort(all);
    if (GetParam().is_unique) all.erase(std::unique(all.begin(), all.end()), all.end());
    expected_ = join(all);
  }

  /// Sorts with a flip in the operation of that number.
  Ending sort(u64 number, bool verifies) {
    const Route& route = GetParam();
    Options options;
    options.set_backend(BackendChoice::kGpu).set_memory(64 * kMiB).set_threads(2).set_sync(false);
    options.set_run_size(route.run_size).set_spill_compression(route.spill).set_verify(verifies);
    const std::string output = scratch_.write(route.output, "old");
    try {
      const Injection injection(Fault::kFlippedInMemory, number);
      (route.is_merge ? merge_files : sort_files)(inputs_, output,
                                                  Layout::lines().unique(route.is_unique), options);
    } catch (const Error&) {
      EXPECT_EQ(scratch_.read(route.output), "old");
      return Ending::kRefused;
    }
    return decodes_to_expected(output) ? Ending::kRight : Ending::kWrong;
  }

 private:
  bool decodes_to_expected(const std::string& output) {
    try {
      merge_files({output}, scratch_.path("plain"), Layout::lines(),
                  Options().set_backend(BackendChoice::kCpu).set_sync(false));
    } catch (const Error&) {
      return false;
    }
    return scratch_.read("plain") == expected_;
  }

  Scratch scratch_;
  std::vector<std::string> inputs_;
  std::string expected_;
};

TEST_P(FlippedBits, NoWrongOutputPassesVerification) {
  ASSERT_EQ(sort(kUnlimited, /*verifies=*/true), Ending::kRight);
  const u64 operations = operations_seen();
  for (u64 number = 0; number < operations; ++number)
    EXPECT_NE(sort(number, /*verifies=*/true), Ending::kWrong) << number;
}

TEST_P(FlippedBits, TheFirstAndTheLastDoHarmWithoutIt) {
  ASSERT_EQ(sort(kUnlimited, /*verifies=*/false), Ending::kRight);
  for (const u64 number : {u64{0}, operations_seen() - 1})
    EXPECT_EQ(sort(number, /*verifies=*/false), Ending::kWrong) << number;
}

INSTANTIATE_TEST_SUITE_P(, FlippedBits, ::testing::ValuesIn(kRoutes),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace gpusort::test
