#include "run/checksum.hpp"

#include <xxhash.h>

#include <string>

#include "gpusort/error.hpp"
#include "gpusort/text.hpp"

namespace gpusort {

u64 checksum(Bytes bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

RunningChecksum::RunningChecksum() : state_(XXH3_createState()) {
  if (!state_) throw std::bad_alloc();
  XXH3_64bits_reset(state_.get());
}

void RunningChecksum::add(Bytes bytes) {
  XXH3_64bits_update(state_.get(), bytes.data(), bytes.size());
}

u64 RunningChecksum::value() const { return XXH3_64bits_digest(state_.get()); }

void RunningChecksum::Free::operator()(XXH3_state_s* state) const { XXH3_freeState(state); }

void throw_damaged(std::string_view file_name, u64 offset) {
  throw Error(ErrorCode::kCorruption, printable(file_name) + ": the data at offset " +
                                          std::to_string(offset) +
                                          " fails its checksum; check that disk and the memory");
}

}  // namespace gpusort
