// Records of 100 bytes that any thread can make by their number, and the check of their result.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <span>

#include "gen/random.hpp"
#include "team.hpp"

namespace gpusort::bench {

/// Makes and checks records on the threads of a team.
class Records {
 public:
  static constexpr std::size_t kBytes = 100;
  static constexpr std::size_t kKeyBytes = 10;

  explicit Records(unsigned threads) : team_(threads) {}

  /// Writes the next random keys into `buffer`, and leaves the payloads as they are.
  void make(std::span<std::byte> buffer) {
    share(buffer.size() / kBytes, [&](std::size_t begin, std::size_t end) {
      gen::Random random(1, count_ + begin);
      std::uint64_t sum = 0;
      for (std::size_t i = begin; i < end; ++i) {
        const std::array words = {random.next(), random.next()};
        std::memcpy(&buffer[i * kBytes], words.data(), kKeyBytes);
        sum += hash_of(&buffer[i * kBytes]);
      }
      hash_ += sum;
    });
  }

  /// Takes the next records of a result.
  void check(std::span<const std::byte> batch) {
    share(batch.size() / kBytes, [&](std::size_t begin, std::size_t end) {
      std::uint64_t sum = 0;
      for (std::size_t i = begin; i < end; ++i) {
        const std::byte* record = &batch[i * kBytes];
        if (std::memcmp(i == 0 ? last_key_.data() : record - kBytes, record, kKeyBytes) > 0)
          is_in_order_ = false;
        sum += hash_of(record);
      }
      hash_ += sum;
    });
    std::memcpy(last_key_.data(), &batch[batch.size() - kBytes], kKeyBytes);
  }

  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// The sum of a hash of each record, all bytes included.
  [[nodiscard]] std::uint64_t hash() const { return hash_; }
  [[nodiscard]] bool is_in_order() const { return is_in_order_; }

 private:
  static std::uint64_t hash_of(const std::byte* record) {
    std::uint64_t hash = 0;
#pragma GCC unroll 13
    for (std::size_t at = 0; at < kBytes; at += 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, record + std::min(at, kBytes - 8), sizeof word);
      hash += word * (gen::scramble(at + 1) | 1);
    }
    return gen::scramble(hash);
  }

  void share(std::size_t records, const auto& work) {
    team_.run([&](unsigned member) {
      work(records * member / team_.size(), records * (member + 1) / team_.size());
    });
    count_ += records;
  }

  Team team_;
  std::uint64_t count_ = 0;
  std::atomic<std::uint64_t> hash_ = 0;
  std::atomic<bool> is_in_order_ = true;
  std::array<std::byte, kKeyBytes> last_key_{};
};

}  // namespace gpusort::bench
