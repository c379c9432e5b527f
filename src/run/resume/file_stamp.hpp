// Fingerprints of files, by which a later attempt recognises them.
#pragma once

#include <string>

#include "io/file.hpp"

namespace gpusort {

struct FileStamp {
  u64 size = 0;
  u64 modified = 0;  ///< In nanoseconds.
  u64 sample = 0;    ///< A checksum of its first and last bytes.

  bool operator==(const FileStamp&) const = default;
};

[[nodiscard]] FileStamp stamp_of(const File& file);
[[nodiscard]] FileStamp stamp_of(const std::string& path);

/// The CRC-32 of the first `bytes` of a file, as PiecewiseCrc gives it.
[[nodiscard]] u64 crc_of(const File& file, u64 bytes);

}  // namespace gpusort
