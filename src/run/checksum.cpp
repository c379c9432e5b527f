#include "run/checksum.hpp"

#include <xxhash.h>

#include <string>

#include "base/errors.hpp"

namespace gpusort {

u64 checksum(Bytes bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

void throw_damaged(std::string_view file_name, u64 offset) {
  throw FileError(ErrorCode::kCorruption, file_name,
                  "the data at offset " + std::to_string(offset) + " fails its checksum",
                  "check that disk and the memory");
}

}  // namespace gpusort
