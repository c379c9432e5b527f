// How records are spelled. docs/generator.md describes each format and its key.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "distribution.hpp"
#include "random.hpp"

namespace gpusort::gen {

/// All that one record is made from.
struct Draw {
  std::uint64_t number;  ///< Its place in the file, from 0.
  Rank rank;             ///< Decides the whole key.
  Random random;         ///< Decides the rest.
};

/// Any thread may use a format.
class Format {
 public:
  virtual ~Format() = default;

  /// Writes one record of at most `max_size()` bytes at `out`, and returns its end.
  virtual char* write(Draw& draw, char* out) const = 0;

  [[nodiscard]] virtual std::size_t max_size() const = 0;

  /// Whether every record takes `max_size()` bytes.
  [[nodiscard]] virtual bool has_fixed_size() const { return false; }

  /// What comes before the first record.
  [[nodiscard]] virtual std::string_view header() const { return {}; }
};

/// The type of an array's values.
struct ValueType {
  enum class Kind { kUnsigned, kSigned, kFloat };

  Kind kind = Kind::kUnsigned;
  std::size_t size = 8;
  bool big_endian = false;
};

/// The choices within a format. Each format reads those that concern it.
struct Shape {
  bool shared_prefix = false;
  std::size_t record_size = 100;
  bool compressible = false;
  ValueType type;
};

using FormatMaker = std::unique_ptr<Format> (*)(const Shape&);

[[nodiscard]] std::unique_ptr<Format> make_records(const Shape& shape);
[[nodiscard]] std::unique_ptr<Format> make_array(const Shape& shape);
[[nodiscard]] std::unique_ptr<Format> make_lines(const Shape& shape);
[[nodiscard]] std::unique_ptr<Format> make_words(const Shape& shape);
[[nodiscard]] std::unique_ptr<Format> make_urls(const Shape& shape);
[[nodiscard]] std::unique_ptr<Format> make_csv(const Shape& shape);
[[nodiscard]] std::unique_ptr<Format> make_events(const Shape& shape);
[[nodiscard]] std::unique_ptr<Format> make_bed(const Shape& shape);
[[nodiscard]] std::unique_ptr<Format> make_pairs(const Shape& shape);

}  // namespace gpusort::gen
