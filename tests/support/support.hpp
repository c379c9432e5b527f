// What many tests need: scratch files, random choices, and a fixture for each backend.
#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <random>
#include <string>
#include <vector>

#include "base/types.hpp"
#include "gpusort/gpusort.hpp"

namespace gpusort::test {

/// A folder that is removed with all that is in it.
class Scratch {
 public:
  explicit Scratch(const std::string& parent = ::testing::TempDir());
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const std::string& folder() const { return folder_; }
  [[nodiscard]] std::string path(const std::string& name) const { return folder_ + '/' + name; }
  /// Writes a file, and returns its path.
  std::string write(const std::string& name, const std::string& bytes) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  std::string folder_;
};

class Random {
 public:
  explicit Random(u64 seed) : engine_(seed) {}

  u64 bits() { return engine_(); }
  u64 below(u64 bound) { return engine_() % bound; }
  bool one_in(u64 n) { return below(n) == 0; }
  std::string bytes(u64 size);
  std::string text(u64 size, std::string_view alphabet);

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::mt19937_64 engine_;
};

/// How many cases a property test draws: `usual`, scaled by GPUSORT_TEST_SCALE if that is set.
[[nodiscard]] u64 cases(u64 usual);

[[nodiscard]] std::string join(const std::vector<std::string>& records,
                               std::string_view after = "");

[[nodiscard]] std::string text_of(std::span<const std::byte> bytes);

/// The bytes of all batches that a finished sorter has left.
[[nodiscard]] std::string pull_all(Sorter& sorter);

/// `IoChoice::kUring`, or `kThreads` where the system forbids io_uring.
[[nodiscard]] IoChoice uring_if_allowed();

/// Compares without printing megabytes.
[[nodiscard]] ::testing::AssertionResult same_bytes(const std::string& actual,
                                                    const std::string& expected);

/// Returns the Error that `action` throws.
template <class Action>
Error error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  ADD_FAILURE() << "no error was thrown";
  return {ErrorCode::kInternal, ""};
}

/// Runs a test on each backend. Without a GPU its half is skipped or, where GPUSORT_REQUIRE_GPU is
/// set, fails.
class BackendTest : public ::testing::TestWithParam<BackendChoice> {
 protected:
  void SetUp() override;
  static void require_gpu();

  /// They send all runs to disk, which small inputs would otherwise never reach. They cap memory,
  /// since the defaults shrink while other tests run.
  [[nodiscard]] Options options() const;
  /// Sorts through files, and keeps the statistics in `stats`.
  std::string sorted(const std::string& input, const Layout& layout, const Options& options);

  Scratch scratch;
  Stats stats;
};

#define GPUSORT_ON_BOTH_BACKENDS(Suite)                                                          \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values(BackendChoice::kCpu, BackendChoice::kGpu), \
                           [](const auto& test) { return test.index == 0 ? "cpu" : "gpu"; })

}  // namespace gpusort::test
