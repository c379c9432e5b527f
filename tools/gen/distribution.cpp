#include "distribution.hpp"

#include <algorithm>
#include <limits>

namespace gpusort::gen {
namespace {

constexpr std::uint64_t kZipfOctaves = 20;
constexpr std::uint64_t kRecordsPerGroup = 4;
constexpr std::uint64_t kFewKeys = 16;
constexpr std::uint64_t kRecordsPerStray = 100;
constexpr Rank kWithinStair = std::numeric_limits<Rank>::max() / 64;

/// Returns k, from 1 to 2^kZipfOctaves - 1, with a chance in proportion to 1/k. It uses no floating
/// point, so every machine draws the same numbers.
std::uint64_t draw_zipf(Random& random) {
  while (true) {
    const std::uint64_t octave = std::uint64_t{1} << random.below(kZipfOctaves);
    const std::uint64_t k = octave + random.below(octave);
    if (random.below(k) < octave) return k;
  }
}

}  // namespace

Ranks::Ranks(Distribution distribution, std::uint64_t seed, std::uint64_t span)
    : distribution_(distribution),
      seed_(seed),
      span_(std::max<std::uint64_t>(span, 1)),
      step_(std::numeric_limits<Rank>::max() / span_) {}

Rank Ranks::of(std::uint64_t number, Random& random) const {
  switch (distribution_) {
    case Distribution::kUniform:
    case Distribution::kPrefix: break;
    case Distribution::kZipf: return repeated(draw_zipf(random));
    case Distribution::kGrouped: return repeated(random.below(span_ / kRecordsPerGroup));
    case Distribution::kFew: return repeated(random.below(kFewKeys));
    case Distribution::kEqual: return repeated(0);
    case Distribution::kSorted: return rising(number);
    case Distribution::kReversed: return ~rising(number);
    case Distribution::kNearlySorted:
      return random.below(kRecordsPerStray) == 0 ? random.next() : rising(number);
    case Distribution::kStaircase:
      return (rising(number) & ~kWithinStair) | (random.next() & kWithinStair);
  }
  return random.next();
}

Rank Ranks::rising(std::uint64_t number) const {
  number = std::min(number, span_ - 1);
  return number * step_ + Random(~seed_, number).below(step_);
}

Rank Ranks::repeated(std::uint64_t key_number) const { return Random(~seed_, key_number).next(); }

}  // namespace gpusort::gen
