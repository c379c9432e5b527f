// Reading one compressed format. A frame is a part of a file that decodes by itself: a frame of
// zstd or LZ4, a member of gzip, a block of xz, or a stream of bzip2.
#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "base/byte_stream.hpp"

namespace gpusort {

/// A fault in compressed data, in words that follow "the data".
class BadFrame : public std::runtime_error {
 public:
  static BadFrame cut_short() {
    return {"is cut short", "get the whole file, or wait until it is written"};
  }
  static BadFrame damaged(const std::string& why) {
    return {"is damaged (" + why + ")", "get a sound copy of the file"};
  }
  /// For bytes that do not start a frame, at the start of the data or after a frame.
  static BadFrame without_magic(bool follows_frame) {
    return damaged(follows_frame ? "other bytes follow it" : "it has no magic number");
  }
  /// For a missing end marker. All frames are whole, so `tool`, which needs no marker, decodes
  /// them.
  static BadFrame without_end_marker(const std::string& marker, const std::string& tool) {
    return {
        "may be cut short: " + marker + " is missing",
        "get the whole file or, if you know that it is whole, pipe it through " + tool + " -dc"};
  }
  /// For a variant of the format that only `tool` decodes.
  static BadFrame unsupported(const std::string& variant, const std::string& tool) {
    return {"is in " + variant, "pipe it through " + tool + " -dc"};
  }

  [[nodiscard]] const std::string& remedy() const { return remedy_; }

 private:
  BadFrame(const std::string& fault, std::string remedy)
      : std::runtime_error(fault), remedy_(std::move(remedy)) {}

  std::string remedy_;
};

/// A reader calls this with the size of a frame's window, before it takes that memory. It may wait,
/// or throw.
using ClaimWindow = std::function<void(u64 bytes)>;

struct FrameSize {
  u64 stored = 0;
  /// An upper bound. A reader adds the memory that decoding takes, so that it is counted.
  u64 decoded = 0;
};

class FrameReader {
 public:
  virtual ~FrameReader() = default;

  /// Peeks at the whole next frame, if its end can be found without decoding it and neither size is
  /// over `max_bytes`. The caller must then take that frame. It may first skip bytes that
  /// lie between frames, and returns sizes of 0 if that is all it did.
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

}  // namespace gpusort
