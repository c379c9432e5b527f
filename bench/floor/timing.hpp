// Finds the fastest way to read a file, or to write and sync a new one.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "floor/methods.hpp"

namespace gpusort::bench {

struct Task {
  Direction direction;
  std::string path;    ///< The file to read, or the folder to write in. Neither is changed.
  std::uint64_t size;  ///< More than 0.
};

struct Timing {
  Method method;
  std::uint64_t bytes;
  double seconds;

  [[nodiscard]] double rate() const { return static_cast<double>(bytes) / seconds; }
};

struct Failure {
  Method method;
  std::string cause;
};

struct Contest {
  Timing best;                    ///< Of the whole task.
  std::vector<Timing> trials;     ///< Of a slice, fastest first.
  std::vector<Failure> failures;  ///< Methods that do not work here.
};

/// Tries each method on the first `slice` bytes, then times the fastest on the whole task. Reads
/// start from a cold cache. Throws if no method works.
[[nodiscard]] Contest hold_contest(const Task& task, std::uint64_t slice, unsigned threads);

}  // namespace gpusort::bench
