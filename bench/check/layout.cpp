#include "check/layout.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <stdexcept>

#include "gpusort/text.hpp"

namespace gpusort::bench {
namespace {

struct LineRules {
  static std::size_t size() { return 0; }
  static bool less(std::string_view left, std::string_view right) { return left < right; }
};

struct RecordRules {
  std::size_t record_size;
  std::size_t key_offset;
  std::size_t key_size;

  [[nodiscard]] std::size_t size() const { return record_size; }

  [[nodiscard]] bool less(std::string_view left, std::string_view right) const {
    return left.substr(key_offset, key_size) < right.substr(key_offset, key_size);
  }
};

template <typename T>
struct ArrayRules {
  std::endian byte_order;

  static std::size_t size() { return sizeof(T); }

  [[nodiscard]] bool less(std::string_view left, std::string_view right) const {
    const T a = value_of(left);
    const T b = value_of(right);
    return a < b || (std::isnan(b) && !std::isnan(a));
  }

  [[nodiscard]] T value_of(std::string_view record) const {
    std::array<char, sizeof(T)> bytes{};
    if (byte_order == std::endian::native) {
      std::copy_n(record.begin(), sizeof(T), bytes.begin());
      return std::bit_cast<T>(bytes);
    }
    std::reverse_copy(record.begin(), record.begin() + sizeof(T), bytes.begin());
    return std::bit_cast<T>(bytes);
  }
};

/// Compiles the loop over records once for each kind of rules, so that it makes no virtual calls.
template <typename Rules>
class RuledLayout final : public Layout {
 public:
  explicit RuledLayout(Rules rules) : rules_(rules) {}

  [[nodiscard]] std::size_t record_size() const override { return rules_.size(); }

  [[nodiscard]] bool less(std::string_view left, std::string_view right) const override {
    return rules_.less(left, right);
  }

  [[nodiscard]] Summary summarise(std::string_view records) const override {
    Summary summary;
    if (records.empty()) return summary;
    std::string_view previous = front_of(records);
    summary.first = std::string(previous);
    for (; !records.empty(); ++summary.records) {
      const std::string_view record = front_of(records);
      summary.hash += XXH3_64bits(record.data(), record.size());
      if (!summary.first_disorder && rules_.less(record, previous)) {
        summary.first_disorder = summary.records;
      }
      previous = record;
      records.remove_prefix(rules_.size() == 0 ? record.size() + 1 : record.size());
    }
    summary.last = std::string(previous);
    return summary;
  }

 private:
  [[nodiscard]] std::string_view front_of(std::string_view records) const {
    const std::size_t size = rules_.size() == 0 ? records.find('\n') : rules_.size();
    return {records.begin(), records.begin() + size};
  }

  Rules rules_;
};

template <typename Rules>
std::unique_ptr<Layout> layout_of(Rules rules) {
  return std::make_unique<RuledLayout<Rules>>(rules);
}

}  // namespace

std::unique_ptr<Layout> lines_layout() { return layout_of(LineRules{}); }

std::unique_ptr<Layout> records_layout(std::size_t record_size, std::size_t key_offset,
                                       std::size_t key_size) {
  return layout_of(RecordRules{record_size, key_offset, key_size});
}

std::unique_ptr<Layout> array_layout(std::string_view type) {
  const std::endian order = type.ends_with("be") ? std::endian::big : std::endian::little;
  const std::string_view name = order == std::endian::big ? type.substr(0, type.size() - 2) : type;
  if (name == "u8") return layout_of(ArrayRules<std::uint8_t>{order});
  if (name == "u16") return layout_of(ArrayRules<std::uint16_t>{order});
  if (name == "u32") return layout_of(ArrayRules<std::uint32_t>{order});
  if (name == "u64") return layout_of(ArrayRules<std::uint64_t>{order});
  if (name == "i8") return layout_of(ArrayRules<std::int8_t>{order});
  if (name == "i16") return layout_of(ArrayRules<std::int16_t>{order});
  if (name == "i32") return layout_of(ArrayRules<std::int32_t>{order});
  if (name == "i64") return layout_of(ArrayRules<std::int64_t>{order});
  if (name == "f32") return layout_of(ArrayRules<float>{order});
  if (name == "f64") return layout_of(ArrayRules<double>{order});
  throw std::invalid_argument("'" + printable(type) + "' is not a type; see --help");
}

}  // namespace gpusort::bench
