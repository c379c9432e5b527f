// The parts from which the text formats build a record.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <span>
#include <string_view>

#include "distribution.hpp"
#include "random.hpp"

namespace gpusort::gen {

/// Splits a rank into digits, most significant first and each in a base of its own. A key that
/// spells each digit in an order-keeping way therefore keeps the order of the ranks.
class Digits {
 public:
  explicit Digits(Rank rank) : rest_(rank) {}

  /// Returns the next digit, from 0 to `base` - 1.
  std::uint64_t next(std::uint64_t base) {
    const std::uint64_t digit = share_of(rest_, base);
    rest_ *= base;
    return digit;
  }

  /// Returns the element of the sorted `choices` that the next digit names.
  auto pick(const auto& choices) { return choices[next(choices.size())]; }

  /// Returns a digit whose values are not equally likely: value i takes the share from `bounds[i]`
  /// to `bounds[i + 1]` of `bounds.back()`. The bounds rise from 0.
  std::size_t next_weighted(std::span<const std::uint64_t> bounds) {
    const std::uint64_t point = next(bounds.back());
    const auto above = std::ranges::upper_bound(bounds, point);
    const __uint128_t within = static_cast<__uint128_t>(point - above[-1]) << 64 | rest_;
    rest_ = static_cast<Rank>(within / (above[0] - above[-1]));
    return above - bounds.begin() - 1;
  }

 private:
  Rank rest_;
};

/// A number to be written with exactly `width` digits.
struct Padded {
  std::uint64_t value;
  int width;
};

/// Appends text to a buffer that is known to have room for it.
class Pen {
 public:
  explicit Pen(char* out) : end_(out) {}

  Pen& operator<<(char character) {
    *end_++ = character;
    return *this;
  }

  Pen& operator<<(std::string_view text) {
    end_ = std::ranges::copy(text, end_).out;
    return *this;
  }

  Pen& operator<<(std::uint64_t number) {
    end_ = std::to_chars(end_, end_ + 20, number).ptr;
    return *this;
  }

  Pen& operator<<(Padded number) {
    for (int place = number.width - 1; place >= 0; --place, number.value /= 10) {
      end_[place] = static_cast<char>('0' + number.value % 10);
    }
    end_ += number.width;
    return *this;
  }

  [[nodiscard]] char* end() const { return end_; }

 private:
  char* end_;
};

}  // namespace gpusort::gen
