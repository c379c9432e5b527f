// BED intervals and Hi-C pairs, on a genome of human proportions.
#include <algorithm>
#include <array>

#include "format.hpp"
#include "spelling.hpp"

namespace gpusort::gen {
namespace {

struct Chromosome {
  std::string_view name;
  std::uint64_t megabases;

  [[nodiscard]] constexpr std::uint64_t bases() const { return megabases * 1'000'000; }
};

constexpr auto kGenome = std::to_array<Chromosome>({
    {"chr1", 248},  {"chr10", 133}, {"chr11", 135}, {"chr12", 133}, {"chr13", 114}, {"chr14", 107},
    {"chr15", 101}, {"chr16", 90},  {"chr17", 83},  {"chr18", 80},  {"chr19", 58},  {"chr2", 242},
    {"chr20", 64},  {"chr21", 46},  {"chr22", 50},  {"chr3", 198},  {"chr4", 190},  {"chr5", 181},
    {"chr6", 170},  {"chr7", 159},  {"chr8", 145},  {"chr9", 138},  {"chrX", 156},  {"chrY", 57},
});
static_assert(std::ranges::is_sorted(kGenome, {}, &Chromosome::name));

/// Where each chromosome starts and the last ends, when they are laid end to end.
constexpr auto kChromosomeBounds = [] {
  std::array<std::uint64_t, kGenome.size() + 1> bounds{};
  for (std::size_t i = 0; i < kGenome.size(); ++i) bounds[i + 1] = bounds[i] + kGenome[i].megabases;
  return bounds;
}();

constexpr std::string_view kStrands = "+-";

std::string_view chromosome_prefix(const Shape& shape) {
  return shape.shared_prefix ? "Homo_sapiens.primary_assembly.haplotype_1." : "";
}

/// Chromosome, start, end, name, score and strand. The key is `-k1,1 -k2,2n`.
class Bed final : public Format {
 public:
  explicit Bed(const Shape& shape) : prefix_(chromosome_prefix(shape)) {}

  char* write(Draw& draw, char* out) const override {
    Random& random = draw.random;
    Digits digits(draw.rank);
    const Chromosome& chromosome = kGenome[digits.next_weighted(kChromosomeBounds)];
    const std::uint64_t start = digits.next(chromosome.bases());
    Pen pen(out);
    pen << prefix_ << chromosome.name << '\t' << start << '\t' << start + 50 + random.below(950);
    pen << "\tread" << random.below(1'000'000'000) << '\t' << random.below(1001);
    return (pen << '\t' << random.pick(kStrands) << '\n').end();
  }

  [[nodiscard]] std::size_t max_size() const override { return prefix_.size() + 80; }

 private:
  std::string_view prefix_;
};

/// Read, two places and two strands, in the upper triangle: the second place is never before the
/// first. The key is `-k2,2 -k4,4 -k3,3n -k5,5n`.
class Pairs final : public Format {
 public:
  explicit Pairs(const Shape& shape) : prefix_(chromosome_prefix(shape)) {}

  char* write(Draw& draw, char* out) const override {
    Random& random = draw.random;
    Digits digits(draw.rank);
    const std::size_t first = digits.next_weighted(kChromosomeBounds);
    const std::size_t second = next_partner(digits, first);
    const std::uint64_t position = 1 + digits.next(kGenome[first].bases());
    const std::uint64_t partner_position = first == second
                                               ? position + digits.next(kLongestLoop)
                                               : 1 + digits.next(kGenome[second].bases());
    Pen pen(out);
    pen << "HIC01:" << 1 + random.below(4) << ':' << 1101 + random.below(1578) << ':'
        << random.below(32'000) << ':' << random.below(37'000);
    pen << '\t' << prefix_ << kGenome[first].name << '\t' << position;
    pen << '\t' << prefix_ << kGenome[second].name << '\t' << partner_position;
    return (pen << '\t' << random.pick(kStrands) << '\t' << random.pick(kStrands) << '\n').end();
  }

  [[nodiscard]] std::size_t max_size() const override { return 2 * prefix_.size() + 96; }

 private:
  static constexpr std::uint64_t kLongestLoop = 1'000'000;

  /// Returns `first` three times in four, and otherwise a later chromosome if there is one.
  static std::size_t next_partner(Digits& digits, std::size_t first) {
    constexpr std::array<std::uint64_t, 3> kSameOrLater = {0, 3, 4};
    const std::size_t later = kGenome.size() - first - 1;
    if (later == 0 || digits.next_weighted(kSameOrLater) == 0) return first;
    return first + 1 + digits.next(later);
  }

  std::string_view prefix_;
};

}  // namespace

std::unique_ptr<Format> make_bed(const Shape& shape) { return std::make_unique<Bed>(shape); }
std::unique_ptr<Format> make_pairs(const Shape& shape) { return std::make_unique<Pairs>(shape); }

}  // namespace gpusort::gen
