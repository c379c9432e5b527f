#include "support/oracle.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <stdexcept>

namespace gpusort::test {
namespace {

template <class T>
int compare_as(const Key& key, std::string_view a, std::string_view b) {
  const auto value = [&](std::string_view record) {
    std::array<char, sizeof(T)> bytes{};
    std::memcpy(bytes.data(), record.data() + key.offset(), sizeof(T));
    if (key.is_big_endian()) std::ranges::reverse(bytes);
    return std::bit_cast<T>(bytes);
  };
  const T x = value(a);
  const T y = value(b);
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(x) || std::isnan(y)) return int{std::isnan(x)} - int{std::isnan(y)};
  }
  return int{x > y} - int{x < y};
}

template <class T1, class T2, class T4, class T8>
int compare_by_size(const Key& key, std::string_view a, std::string_view b) {
  return key.size() == 1   ? compare_as<T1>(key, a, b)
         : key.size() == 2 ? compare_as<T2>(key, a, b)
         : key.size() == 4 ? compare_as<T4>(key, a, b)
                           : compare_as<T8>(key, a, b);
}

int compare_key(const Key& key, std::string_view a, std::string_view b) {
  switch (key.kind()) {
    case Key::Kind::kUnsigned:
      return compare_by_size<uint8_t, uint16_t, uint32_t, uint64_t>(key, a, b);
    case Key::Kind::kSigned: return compare_by_size<int8_t, int16_t, int32_t, int64_t>(key, a, b);
    case Key::Kind::kFloat: return compare_by_size<float, float, float, double>(key, a, b);
    case Key::Kind::kBfloat: throw std::logic_error("records_test.py has the oracle for bf16");
    case Key::Kind::kBytes: break;
  }
  return std::memcmp(a.data() + key.offset(), b.data() + key.offset(), key.size());
}

}  // namespace

Layout FixedOrder::layout() const {
  Layout layout = Layout::fixed(record_size).reverse(reverse).unique(unique);
  for (const Key& key : keys) layout = layout.by(key);
  return layout;
}

std::string FixedOrder::describe() const {
  std::string text = "--record-size " + std::to_string(record_size);
  for (const Key& key : keys) text += " --by " + key.to_string();
  return text + (reverse ? " -r" : "") + (unique ? " -u" : "");
}

std::string FixedOrder::sorted(const std::string& records) const {
  const std::vector<Key> all_keys = keys.empty() ? std::vector{Key::bytes(0, record_size)} : keys;
  const auto before = [&](std::string_view a, std::string_view b) {
    for (const Key& key : all_keys) {
      const int order = compare_key(key, a, b);
      if (order != 0) return (order < 0) == (key.is_descending() == reverse);
    }
    return false;
  };
  std::vector<std::string_view> views;
  for (std::size_t at = 0; at < records.size(); at += record_size) {
    views.push_back(std::string_view(records).substr(at, record_size));
  }
  std::stable_sort(views.begin(), views.end(), before);
  std::string result;
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (!unique || i == 0 || before(views[i - 1], views[i])) result += views[i];
  }
  return result;
}

}  // namespace gpusort::test
