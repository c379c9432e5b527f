#pragma once

#include <memory>
#include <string_view>

#include "base/types.hpp"

struct XXH3_state_s;

namespace gpusort {

/// XXH3, 64 bits.
[[nodiscard]] u64 checksum(Bytes bytes);

/// The same for bytes that come in pieces.
class RunningChecksum {
 public:
  RunningChecksum();

  void add(Bytes bytes);
  [[nodiscard]] u64 value() const;

 private:
  struct Free {
    void operator()(XXH3_state_s* state) const;
  };

  std::unique_ptr<XXH3_state_s, Free> state_;
};

/// Throws the error for a temporary file that does not hold what was written to it.
[[noreturn]] void throw_damaged(std::string_view file_name, u64 offset);

}  // namespace gpusort
