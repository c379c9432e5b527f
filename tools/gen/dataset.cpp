#include "dataset.hpp"

#include <algorithm>
#include <vector>

namespace gpusort::gen {
namespace {

std::uint64_t saturated(__uint128_t value) {
  return static_cast<std::uint64_t>(std::min<__uint128_t>(value, kUnlimited));
}

/// Returns how many records fit `size` bytes. Where their sizes vary it is an estimate that errs on
/// the high side, so that sorted keys do not run out before the file ends.
std::uint64_t records_in(std::uint64_t size, const Format& format) {
  if (format.has_fixed_size()) return size / format.max_size();
  constexpr std::uint64_t kSamples = 4096;
  std::vector<char> record(format.max_size());
  std::uint64_t sampled_bytes = 0;
  for (std::uint64_t number = 0; number < kSamples; ++number) {
    Draw draw{number, scramble(number), Random(0, number)};
    sampled_bytes += format.write(draw, record.data()) - record.data();
  }
  return saturated(__uint128_t{size} * (kSamples + kSamples / 32) / sampled_bytes + 1);
}

}  // namespace

Dataset::Dataset(const Recipe& recipe)
    : format_(recipe.make_format(recipe.shape)),
      seed_(recipe.seed),
      max_records_(recipe.count),
      max_bytes_(std::min(recipe.size, saturated(__uint128_t{recipe.count} * format_->max_size() +
                                                 format_->header().size()))),
      ranks_(recipe.distribution, recipe.seed,
             std::min(recipe.count, records_in(recipe.size, *format_))) {
  if (header() != format_->header()) max_records_ = 0;
}

std::string_view Dataset::header() const {
  return format_->header().size() <= max_bytes_ ? format_->header() : "";
}

std::string_view Dataset::make(std::uint64_t first, std::uint64_t end, std::uint64_t room,
                               char* buffer) const {
  std::size_t size = 0;
  for (std::uint64_t number = first; number < end; ++number) {
    Draw draw{number, 0, Random(seed_, number)};
    draw.rank = ranks_.of(number, draw.random);
    const std::size_t longer = format_->write(draw, buffer + size) - buffer;
    if (longer > room) break;
    size = longer;
  }
  return {buffer, size};
}

}  // namespace gpusort::gen
