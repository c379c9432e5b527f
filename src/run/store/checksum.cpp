#include "run/store/checksum.hpp"

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

#include <array>
#include <string>

#include "base/errors.hpp"

namespace gpusort {

u64 checksum(Bytes bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

Bytes checksum_secret() {
  static const auto secret = [] {
    std::array<u8, XXH3_SECRET_DEFAULT_SIZE> bytes{};
    XXH3_generateSecret_fromSeed(bytes.data(), 0);
    return bytes;
  }();
  return secret;
}

void throw_damaged(std::string_view file_name, u64 offset) {
  throw FileError(ErrorCode::kCorruption, file_name,
                  "the data at offset " + std::to_string(offset) + " fails its checksum",
                  "check that disk and the memory");
}

}  // namespace gpusort
