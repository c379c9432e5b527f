// Where the bytes go, by the fastest way that the destination allows.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace gpusort::gen {

/// Takes a file in chunks, each in two steps, so that a sink can keep its slow work out of the step
/// that threads must take in turn. Failures throw Error. A named file is left empty unless
/// `finish` is reached, since part of one would pass for the whole.
class Sink {
 public:
  virtual ~Sink() = default;

  /// Called for each chunk in the order of the file, by one thread at a time.
  virtual void append(std::uint64_t offset, std::string_view chunk) = 0;

  /// Called for each chunk after `append`, by any number of threads at once.
  virtual void complete(std::uint64_t offset, std::string_view chunk) = 0;

  /// Called once, after the last chunk is complete.
  virtual void finish() = 0;
};

/// Creates or empties the file at `path`, to take at most `max_bytes`. "-" is standard output.
[[nodiscard]] std::unique_ptr<Sink> open_sink(const std::string& path, std::uint64_t max_bytes);

}  // namespace gpusort::gen
