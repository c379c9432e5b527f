#pragma once

#include <sys/types.h>

#include <cstdint>
#include <future>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "common/system.hpp"

namespace gpusort::bench {

/// Small enough to be hashed while it is still in the core's cache.
inline constexpr int kChunkBytes = 512 << 10;

struct Chunk {
  std::uint64_t number;
  std::string_view bytes;
  bool starts_quoted = false;
  bool ends_quoted = false;
};

/// Hands out the input's chunks to any thread. Files are read side by side, and pipes in turn.
class Source {
 public:
  /// `path` is "-" for standard input. Unless it `follows_quotes`, no chunk's edge is quoted.
  Source(const std::string& path, bool follows_quotes);

  [[nodiscard]] const std::string& name() const { return name_; }

  /// Fills `buffer`, unless the input ends first. All calls must pass buffers of one size.
  Chunk next(std::span<char> buffer);

 private:
  [[nodiscard]] bool is_stream() const { return start_ < 0; }
  [[nodiscard]] std::string_view fill(std::uint64_t number, std::span<char> buffer) const;

  std::string name_;
  Descriptor file_;
  off_t start_;
  bool follows_quotes_;

  std::mutex mutex_;  ///< Guards all that follows.
  std::uint64_t next_number_ = 0;
  std::future<bool> next_starts_quoted_;
};

}  // namespace gpusort::bench
