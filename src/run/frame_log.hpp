#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "io/file.hpp"

namespace gpusort {

/// Frames to read. Thread-safe.
class FrameSource {
 public:
  virtual ~FrameSource() = default;

  /// Returns the payload of the frame at `offset`, and moves `offset` to the next frame.
  [[nodiscard]] virtual std::vector<u8> read(u64& offset) const = 0;
};

/// As FrameSource::read, for a file of `file_bytes`.
[[nodiscard]] std::vector<u8> read_frame(const File& file, u64 file_bytes, u64& offset);

/// Checksummed frames, such as the entries of all runs' indexes. The newest stay in memory, and the
/// rest go to an unnamed file, so memory does not grow with the input. Thread-safe.
class FrameLog final : public FrameSource {
 public:
  static constexpr u64 kFrameOverhead = 12;

  FrameLog(std::string folder, u64 memory_bytes)
      : folder_(std::move(folder)), memory_bytes_(memory_bytes) {}

  /// A log in `file`, which has frames up to its end already.
  FrameLog(File file, u64 memory_bytes);

  /// The offset of the next frame to be appended.
  [[nodiscard]] u64 end() const;

  void append(Bytes payload);

  [[nodiscard]] std::vector<u8> read(u64& offset) const override { return read(offset, 0); }
  /// The same, with `padding` zeros after the payload.
  [[nodiscard]] std::vector<u8> read(u64& offset, u64 padding) const;
  /// Writes all frames so far to the file.
  void flush();
  /// The same, durably.
  void sync();

  /// Gives back the space of frames that will not be read again.
  void discard(u64 begin, u64 end) const;

  [[nodiscard]] u64 file_bytes() const;

 private:
  void write_newest();
  void copy(u64 offset, MutableBytes target) const;

  const std::string folder_;
  const u64 memory_bytes_;
  mutable std::mutex mutex_;
  std::optional<File> file_;
  u64 file_bytes_ = 0;
  std::vector<u8> newest_;
};

}  // namespace gpusort
