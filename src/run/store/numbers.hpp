// Variable-length integers, seven bits to a byte with the lowest first, as indexes and manifests
// hold them.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "base/types.hpp"
#include "gpusort/error.hpp"

namespace gpusort {

inline void put_numbers(std::vector<u8>& target, std::initializer_list<u64> values) {
  for (u64 value : values) {
    for (; value >= 0x80; value >>= 7) target.push_back(static_cast<u8>(value | 0x80));
    target.push_back(static_cast<u8>(value));
  }
}

inline void put_text(std::vector<u8>& target, std::string_view text) {
  put_numbers(target, {text.size()});
  for (const u8 byte : as_bytes(text)) target.push_back(byte);
}

/// Reads a packet that has passed its checksum. Each call throws `kCorruption` if the content is
/// malformed nevertheless.
class NumberReader {
 public:
  explicit NumberReader(Bytes packet) : rest_(packet) {}

  static void require(bool is_sound) {
    if (!is_sound) throw Error(ErrorCode::kCorruption, "a stored index or manifest is damaged");
  }

  u64 take(u64 most = kUnlimited) {
    u64 value = 0;
    for (u32 shift = 0;; shift += 7) {
      require(shift < 64);
      const u8 byte = take_bytes(1).front();
      value |= u64{byte & 0x7FU} << shift;
      if (byte < 0x80) break;
    }
    require(value <= most);
    return value;
  }

  std::string take_text() { return std::string(as_text(take_bytes(take()))); }

  Bytes take_bytes(u64 size) {
    require(size <= rest_.size());
    const Bytes taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  [[nodiscard]] u64 left() const { return rest_.size(); }

 private:
  Bytes rest_;
};

}  // namespace gpusort
