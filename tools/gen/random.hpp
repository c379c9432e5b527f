// Counter-based random numbers: any record can be made without making those before it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace gpusort::gen {

/// Returns SplitMix64's scrambling of `x`. No two arguments give the same result.
[[nodiscard]] constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// Takes `fraction` as a share of 2^64, and returns that share of `bound`, rounded down.
[[nodiscard]] constexpr std::uint64_t share_of(std::uint64_t fraction, std::uint64_t bound) {
  return static_cast<std::uint64_t>((static_cast<__uint128_t>(fraction) * bound) >> 64);
}

/// One of 2^64 streams of random numbers for each seed.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream)
      : counter_(scramble(scramble(seed + kStride) + stream)) {}

  std::uint64_t next() { return scramble(counter_ += kStride); }

  /// Returns a number from 0 to `bound` - 1.
  std::uint64_t below(std::uint64_t bound) { return share_of(next(), bound); }

  /// Returns one element of an array or a string view.
  auto pick(const auto& choices) { return choices[below(choices.size())]; }

  /// Fills `size` bytes with random words, each passed through `shape` first.
  void fill(char* out, std::size_t size, auto shape) {
    Random stream = *this;  // A copy stays in a register, where stores to `out` cannot reach it.
    for (; size >= 8; out += 8, size -= 8) {
      const std::uint64_t word = shape(stream.next());
      std::memcpy(out, &word, 8);
    }
    for (std::uint64_t word = shape(stream.next()); size > 0; word >>= 8, --size) {
      *out++ = static_cast<char>(word);
    }
    *this = stream;
  }

 private:
  static constexpr std::uint64_t kStride = 0x9e3779b97f4a7c15;

  std::uint64_t counter_;
};

}  // namespace gpusort::gen
