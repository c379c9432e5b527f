// Moves bytes between memory and a file by one method.
#pragma once

#include <cstddef>
#include <cstdint>

#include "floor/methods.hpp"

namespace gpusort::bench {

/// Owns a mapping that can be read and written.
class Mapping {
 public:
  /// Maps the start of the file `fd`, or new memory if that is -1.
  explicit Mapping(std::size_t size, int fd = -1);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  [[nodiscard]] char* data() const { return static_cast<char*>(address_); }

 private:
  void* area_;  // Larger, so that the mapping can start where a huge page does.
  std::size_t area_size_;
  void* address_ = nullptr;
};

struct Transfer {
  Direction direction;
  Method method;
  int fd;              ///< Opened with O_DIRECT if the method asks for it.
  std::uint64_t size;  ///< Bytes from the start of the file; more than 0.
  char* buffer;        ///< One block for each lane, aligned to a page.
};

/// Reads `size` bytes, or makes an empty file `size` bytes long and full. It does not sync.
/// Throws std::system_error if the method fails or the system lacks it.
void perform(const Transfer& transfer);

}  // namespace gpusort::bench
