#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace gpusort::bench {

inline constexpr std::size_t kRecordBytes = 100;
inline constexpr std::size_t kKeyBytes = 10;

/// Counts the records of a result. If it `checks`, it also looks at their order and sums a word of
/// each, which on one thread would take longer than a GPU's whole sort.
struct Tally {
  bool checks = true;
  std::uint64_t records = 0;
  std::uint64_t sum = 0;
  bool in_order = true;
  std::array<std::byte, kKeyBytes> last{};

  void add(const std::byte* record) {
    ++records;
    if (!checks) return;
    in_order = in_order && std::memcmp(last.data(), record, kKeyBytes) <= 0;
    std::memcpy(last.data(), record, kKeyBytes);
    std::uint64_t word = 0;
    std::memcpy(&word, record + 4, sizeof word);
    sum += word;
  }

  void add_all(std::span<const std::byte> bytes) {
    if (!checks) records += bytes.size() / kRecordBytes;
    for (std::size_t at = 0; checks && at < bytes.size(); at += kRecordBytes) add(&bytes[at]);
  }
};

}  // namespace gpusort::bench
