// A caller from outside the project. It leaves its files in the current folder.
#include <algorithm>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <random>
#include <vector>

#include "gpusort/gpusort.hpp"

namespace {

using Values = std::vector<std::uint64_t>;

constexpr std::streamsize kBytes = 2 << 20;
constexpr std::size_t kCount = kBytes / sizeof(Values::value_type);

gpusort::Stats sort_file(const char* input, const char* output) {
  return gpusort::sort_files(
      {input}, output, gpusort::Layout::array(gpusort::Key::u64(0)),
      gpusort::Options().set_run_size(kBytes / 4).set_run_memory(0).add_temp_dir("."));
}

bool spills_and_sorts() {
  Values values(kCount);
  std::generate(values.begin(), values.end(), std::mt19937_64());
  std::ofstream("in.bin").write(reinterpret_cast<const char*>(values.data()), kBytes);

  const gpusort::Stats stats = sort_file("in.bin", "out.bin");

  Values sorted(kCount);
  std::ifstream("out.bin").read(reinterpret_cast<char*>(sorted.data()), kBytes);
  std::sort(values.begin(), values.end());
  return stats.spill_bytes_written > 0 && sorted == values;
}

bool errors_reach_the_caller() {
  try {
    sort_file("missing.bin", "out.bin");
    return false;
  } catch (const gpusort::Error& error) {
    return error.code() == gpusort::ErrorCode::kIo;
  }
}

}  // namespace

int main() {
  const bool passed = spills_and_sorts() && errors_reach_the_caller();
  std::cout << (passed ? "the consumer passed\n" : "the consumer FAILED\n");
  return passed ? 0 : 1;
}
