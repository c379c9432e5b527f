// Which key each record gets, whatever its format.
#pragma once

#include <array>
#include <cstdint>

#include "choice.hpp"
#include "random.hpp"

namespace gpusort::gen {

/// A key's place among all keys, as a share of 2^64. Each format spells a rank as a key of its own
/// kind, so that equal ranks give equal keys and a higher rank never gives a lower key.
using Rank = std::uint64_t;

enum class Distribution {
  kUniform,
  kZipf,
  kGrouped,
  kFew,
  kEqual,
  kSorted,
  kReversed,
  kNearlySorted,
  kStaircase,
  kPrefix,  ///< Uniform ranks. It is the format that puts a shared prefix before each key.
};

inline constexpr auto kDistributions = std::to_array<Choice<Distribution>>({
    {"uniform", Distribution::kUniform},
    {"zipf", Distribution::kZipf},
    {"grouped", Distribution::kGrouped},
    {"few", Distribution::kFew},
    {"equal", Distribution::kEqual},
    {"sorted", Distribution::kSorted},
    {"reversed", Distribution::kReversed},
    {"nearly-sorted", Distribution::kNearlySorted},
    {"staircase", Distribution::kStaircase},
    {"prefix", Distribution::kPrefix},
});

/// The ranks of a file's records. Any thread may use it.
class Ranks {
 public:
  /// The ordered distributions cross all ranks in `span` records, and then stay where they are.
  Ranks(Distribution distribution, std::uint64_t seed, std::uint64_t span);

  /// Returns the rank of record `number`. `random` is that record's own stream.
  [[nodiscard]] Rank of(std::uint64_t number, Random& random) const;

 private:
  [[nodiscard]] Rank rising(std::uint64_t number) const;
  [[nodiscard]] Rank repeated(std::uint64_t key_number) const;

  Distribution distribution_;
  std::uint64_t seed_;
  std::uint64_t span_;
  Rank step_;
};

}  // namespace gpusort::gen
