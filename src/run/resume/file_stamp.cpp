#include "run/resume/file_stamp.hpp"

#include <fcntl.h>

#include <algorithm>
#include <vector>

#include "codec/crc.hpp"
#include "run/store/checksum.hpp"

namespace gpusort {

FileStamp stamp_of(const File& file) {
  constexpr u64 kSampleBytes = 4 * kKiB;
  const struct stat status = file.status();
  const u64 size = status.st_size;
  const u64 each = std::min(size, kSampleBytes);
  std::vector<u8> sample(2 * each);
  file.read_at(0, MutableBytes(sample).first(each), each);
  file.read_at(size - each, MutableBytes(sample).last(each), each);
  return {size, modified_at(status), checksum(sample)};
}

FileStamp stamp_of(const std::string& path) { return stamp_of(File::open(path, O_RDONLY)); }

u64 crc_of(const File& file, u64 bytes) {
  PiecewiseCrc crc;
  std::vector<u8> buffer(std::min(bytes, kMiB));
  for (u64 offset = 0; offset < bytes; offset += buffer.size()) {
    buffer.resize(std::min(bytes - offset, kMiB));
    file.read_at(offset, buffer, buffer.size());
    crc.add(offset, buffer);
  }
  return crc.value();
}

}  // namespace gpusort
