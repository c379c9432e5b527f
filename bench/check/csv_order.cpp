#include "check/csv_order.hpp"

#include <algorithm>
#include <compare>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "gpusort/text.hpp"

namespace gpusort::bench {
namespace {

/// Returns the size of the first cell of `row`, with its quotes.
std::size_t first_cell_size(std::string_view row) {
  std::size_t size = 0;
  for (bool quoted = false; size < row.size() && (quoted || row[size] != ','); ++size) {
    quoted ^= row[size] == '"';
  }
  return size;
}

bool is_digits(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) { return byte >= '0' && byte <= '9'; });
}

/// A number of any length, which views the text that it was read from.
class Decimal {
 public:
  explicit Decimal(std::string_view text) {
    const std::string_view digits = text.substr(text.starts_with('-') || text.starts_with('+'));
    whole_ = digits.substr(0, digits.find('.'));
    fraction_ = digits.substr(std::min(whole_.size() + 1, digits.size()));
    if (has_no_digits() || !is_digits(whole_) || !is_digits(fraction_)) {
      throw std::runtime_error("'" + printable(text) + "' is not a plain decimal number");
    }
    while (whole_.starts_with('0')) whole_.remove_prefix(1);
    while (fraction_.ends_with('0')) fraction_.remove_suffix(1);
    negative_ = text.starts_with('-') && !has_no_digits();
  }

  std::strong_ordering operator<=>(const Decimal& other) const {
    if (negative_ != other.negative_) return other.negative_ <=> negative_;
    return negative_ ? other.magnitude() <=> magnitude() : magnitude() <=> other.magnitude();
  }

 private:
  [[nodiscard]] bool has_no_digits() const { return whole_.empty() && fraction_.empty(); }

  [[nodiscard]] std::tuple<std::size_t, std::string_view, std::string_view> magnitude() const {
    return {whole_.size(), whole_, fraction_};
  }

  bool negative_;
  std::string_view whole_;     ///< Without leading zeros.
  std::string_view fraction_;  ///< Without trailing zeros.
};

std::strong_ordering compare_cells(std::string_view left, std::string_view right,
                                   const FieldKey& key) {
  if (left.empty() || right.empty()) return left.empty() <=> right.empty();
  if (key.reversed) std::swap(left, right);
  return key.numeric ? Decimal(left) <=> Decimal(right) : left <=> right;
}

}  // namespace

std::string_view cell_of(std::string_view row, std::size_t field) {
  if (row.ends_with('\r')) row.remove_suffix(1);
  for (; field > 1; --field) row.remove_prefix(std::min(first_cell_size(row) + 1, row.size()));
  const std::string_view cell = row.substr(0, first_cell_size(row));
  return cell.starts_with('"') ? cell.substr(1, cell.size() - 2) : cell;
}

bool csv_less(std::string_view left, std::string_view right, std::span<const FieldKey> keys) {
  for (const FieldKey& key : keys) {
    const auto order = compare_cells(cell_of(left, key.field), cell_of(right, key.field), key);
    if (std::is_neq(order)) return std::is_lt(order);
  }
  return false;
}

}  // namespace gpusort::bench
