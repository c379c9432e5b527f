// The content of a file, as a pure function of its recipe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string_view>

#include "distribution.hpp"
#include "format.hpp"

namespace gpusort::gen {

inline constexpr std::uint64_t kUnlimited = std::numeric_limits<std::uint64_t>::max();

/// All that decides the bytes of a file. One of `count` and `size` limits it.
struct Recipe {
  FormatMaker make_format = make_records;
  Shape shape;
  Distribution distribution = Distribution::kUniform;
  std::uint64_t seed = 0;
  std::uint64_t count = kUnlimited;  ///< Records, not counting a header.
  std::uint64_t size = kUnlimited;   ///< Bytes, counting a header.
};

/// Makes any range of a file's records. Any thread may use it.
class Dataset {
 public:
  explicit Dataset(const Recipe& recipe);

  /// The file ends after this many records, or with the last that fits `max_bytes()`.
  [[nodiscard]] std::uint64_t max_records() const { return max_records_; }
  [[nodiscard]] std::uint64_t max_bytes() const { return max_bytes_; }

  [[nodiscard]] std::size_t max_record_size() const { return format_->max_size(); }

  /// What comes before the first record. It is empty if it would not fit.
  [[nodiscard]] std::string_view header() const;

  /// Makes records `first` up to `end`, stopping before one that would pass `room` bytes.
  /// The result lies in `buffer`, which must have `max_record_size()` bytes for each record.
  [[nodiscard]] std::string_view make(std::uint64_t first, std::uint64_t end, std::uint64_t room,
                                      char* buffer) const;

 private:
  std::unique_ptr<Format> format_;
  std::uint64_t seed_;
  std::uint64_t max_records_;
  std::uint64_t max_bytes_;
  Ranks ranks_;
};

}  // namespace gpusort::gen
