#include "check/layout.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <stdexcept>
#include <utility>
#include <vector>

#include "check/csv_order.hpp"
#include "check/field_keys.hpp"
#include "check/latest.hpp"
#include "check/quoting.hpp"
#include "gpusort/text.hpp"

namespace gpusort::bench {
namespace {

struct LineRules {
  static std::size_t size() { return 0; }
  static bool less(std::string_view left, std::string_view right) { return left < right; }
};

/// Lines by some of their tab-separated fields.
struct FieldRules {
  std::vector<FieldKey> keys;
  bool ties_by_bytes;

  static std::size_t size() { return 0; }

  [[nodiscard]] bool less(std::string_view left, std::string_view right) const {
    for (const FieldKey& key : keys) {
      const std::string_view a = field_of(key.reversed ? right : left, key.field);
      const std::string_view b = field_of(key.reversed ? left : right, key.field);
      if (a != b) return key.numeric && a.size() != b.size() ? a.size() < b.size() : a < b;
    }
    return ties_by_bytes && left < right;
  }

  static std::string_view field_of(std::string_view line, std::size_t field) {
    std::size_t begin = 0;
    for (; field > 1 && begin < line.size(); ++begin) field -= line[begin] == '\t' ? 1 : 0;
    return line.substr(begin, line.find('\t', begin) - begin);
  }
};

struct CsvRules {
  std::vector<FieldKey> keys;
  LatestRows* latest;

  static std::size_t size() { return 0; }

  [[nodiscard]] bool less(std::string_view left, std::string_view right) const {
    return csv_less(left, right, keys);
  }
};

/// Lines as `uniq -c` prints them. Each stands for its count of lines, and must be above the last.
struct CountedRules {
  static std::size_t size() { return 0; }
  static bool less(std::string_view left, std::string_view right) {
    return split(left).second <= split(right).second;
  }

  static std::pair<std::uint64_t, std::string_view> split(std::string_view line) {
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    std::uint64_t count = 0;
    std::from_chars(line.data(), line.data() + line.size(), count);
    return {count, line.substr(line.find(' ') + 1)};
  }
};

/// Returns how many records of the input `record` stands for, and their bytes.
template <typename Rules>
std::pair<std::uint64_t, std::string_view> original_of(std::string_view record) {
  if constexpr (std::is_same_v<Rules, CountedRules>) return CountedRules::split(record);
  return {1, record};
}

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
  explicit RuledLayout(Rules rules) : rules_(std::move(rules)) {}

  [[nodiscard]] std::size_t record_size() const override { return rules_.size(); }

  [[nodiscard]] bool is_csv() const override { return std::is_same_v<Rules, CsvRules>; }

  [[nodiscard]] bool less(std::string_view left, std::string_view right) const override {
    return rules_.less(left, right);
  }

  [[nodiscard]] Summary summarise(std::string_view records) const override {
    Summary summary;
    if (records.empty()) return summary;
    std::string_view previous = front_of(records);
    summary.first = std::string(previous);
    for (bool is_first = true; !records.empty(); is_first = false) {
      const std::string_view record = front_of(records);
      if (!is_first && !summary.first_disorder && rules_.less(record, previous)) {
        summary.first_disorder = summary.records;
      }
      const auto [count, bytes] = original_of<Rules>(record);
      const std::uint64_t hash = count * XXH3_64bits(bytes.data(), bytes.size());
      if constexpr (std::is_same_v<Rules, CsvRules>) {
        if (rules_.latest != nullptr) rules_.latest->add(record, hash);
      }
      summary.hash += hash;
      summary.order_hash += summary.records * hash;
      summary.records += count;
      previous = record;
      records.remove_prefix(rules_.size() == 0 ? record.size() + 1 : record.size());
    }
    summary.last = std::string(previous);
    return summary;
  }

 private:
  [[nodiscard]] std::string_view front_of(std::string_view records) const {
    if (is_csv()) return records.substr(0, first_row_end(records, false));
    const std::size_t size = rules_.size() == 0 ? records.find('\n') : rules_.size();
    return {records.begin(), records.begin() + size};
  }

  Rules rules_;
};

template <typename Rules>
std::unique_ptr<Layout> layout_of(Rules rules) {
  return std::make_unique<RuledLayout<Rules>>(std::move(rules));
}

}  // namespace

std::unique_ptr<Layout> lines_layout() { return layout_of(LineRules{}); }

std::unique_ptr<Layout> counted_lines_layout() { return layout_of(CountedRules{}); }

std::unique_ptr<Layout> fields_layout(const std::string& keys, bool ties_by_bytes) {
  return layout_of(FieldRules{parse_field_keys(keys), ties_by_bytes});
}

std::unique_ptr<Layout> csv_layout(const std::string& keys, LatestRows* latest) {
  return layout_of(CsvRules{parse_field_keys(keys), latest});
}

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
