// What differs between the compressed formats. A frame is a zstd frame or a gzip member.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "base/byte_stream.hpp"

namespace gpusort {

/// A fault in compressed data, in words that follow "the data".
class BadFrame : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  static BadFrame cut_short() { return BadFrame("is cut short"); }
  static BadFrame damaged(const std::string& why) { return BadFrame("is damaged (" + why + ")"); }
};

/// Thrown for a frame that needs more memory than the reader may take.
struct WindowTooLarge {
  u64 bytes;
};

struct FrameSize {
  u64 stored = 0;
  u64 decoded = 0;  ///< At most.
};

class FrameReader {
 public:
  virtual ~FrameReader() = default;

  /// Peeks at the whole next frame, if its end can be found without decoding it and neither size is
  /// over `max_bytes`. The caller must then take that frame.
  [[nodiscard]] virtual std::optional<FrameSize> measure(Lookahead& in, u64 max_bytes) = 0;

  /// Decodes frames that were measured, and returns their size. Thread-safe.
  [[nodiscard]] virtual u64 decode(Bytes frames, MutableBytes target) const = 0;

  struct Step {
    u64 decoded = 0;
    bool ends_frame = false;
  };
  /// Decodes some more of a frame that could not be measured.
  [[nodiscard]] virtual Step stream(Lookahead& in, MutableBytes target) = 0;

  /// Throws if the frames so far say that more must follow.
  virtual void check_end() const = 0;
};

[[nodiscard]] std::unique_ptr<FrameReader> make_zstd_reader(u64 max_window);
[[nodiscard]] std::unique_ptr<FrameReader> make_gzip_reader();

}  // namespace gpusort
