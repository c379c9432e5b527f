#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "io/file.hpp"

namespace gpusort {

/// Read access to a log of packets. Thread-safe.
class PacketSource {
 public:
  virtual ~PacketSource() = default;

  /// Returns the payload of the packet at `offset`, and moves `offset` to the next packet.
  [[nodiscard]] virtual std::vector<u8> read(u64& offset) const = 0;
};

/// As PacketSource::read, for a file of `file_bytes`.
[[nodiscard]] std::vector<u8> read_packet(const File& file, u64 file_bytes, u64& offset);

/// Checksummed packets, such as the entries of all runs' indexes. The newest stay in memory, and
/// the rest go to an unnamed file, so memory does not grow with the input. Thread-safe.
class PacketLog final : public PacketSource {
 public:
  static constexpr u64 kPacketOverhead = 12;

  PacketLog(std::string folder, u64 memory_bytes)
      : folder_(std::move(folder)), memory_bytes_(memory_bytes) {}

  /// Continues the log in `file`, which must end with a whole packet.
  PacketLog(File file, u64 memory_bytes) : memory_bytes_(memory_bytes) { adopt(std::move(file)); }
  /// Continues the log in `file`, as the constructor above does. Call before the first append.
  void adopt(File file);

  /// The offset of the next packet to be appended.
  [[nodiscard]] u64 end() const;

  void append(Bytes payload);

  [[nodiscard]] std::vector<u8> read(u64& offset) const override { return read(offset, 0); }
  /// Like `read(offset)`, with `padding` zeros after the payload.
  [[nodiscard]] std::vector<u8> read(u64& offset, u64 padding) const;
  /// Writes all packets so far to the file.
  void flush();
  /// Writes all packets so far to the file, and syncs it.
  void sync();

  /// Gives back the space of packets that will not be read again.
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
