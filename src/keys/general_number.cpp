#include "keys/general_number.hpp"

#include <algorithm>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <string>

namespace gpusort {
namespace {

enum Class : u8 { kText, kNan, kMinusInfinity, kNegative, kZero, kPositive, kInfinity };

std::optional<long double> read_number(ByteView text) {
  // The program that embeds us may have set a locale with a decimal comma.
  static const locale_t c_locale = ::newlocale(LC_ALL_MASK, "C", nullptr);
  while (text.size > 0 && (text[0] == ' ' || (text[0] >= '\t' && text[0] <= '\r')))
    text = text.slice(1, text.size);

  // `strtold` needs a NUL-terminated copy. Copy a short prefix, and more only if the number needs
  // it.
  constexpr u64 kLookahead = 16;  // More than `strtold` ever reads past the end of a number.
  thread_local std::string terminated;
  for (u64 size = 256;; size *= 4) {
    terminated.assign(reinterpret_cast<const char*>(text.data), std::min<u64>(size, text.size));
    char* end = nullptr;
    const long double value = ::strtold_l(terminated.c_str(), &end, c_locale);
    const u64 used = end - terminated.c_str();
    if (terminated.capacity() > kPageBytes) std::string().swap(terminated);
    if (size >= text.size || used + kLookahead < size)
      return used > 0 ? std::optional(value) : std::nullopt;
  }
}

Class class_of(const std::optional<long double>& number) {
  if (!number) return kText;
  if (std::isnan(*number)) return kNan;
  if (std::isinf(*number)) return *number < 0 ? kMinusInfinity : kInfinity;
  return *number < 0 ? kNegative : *number > 0 ? kPositive : kZero;
}

}  // namespace

void write_general_number(ByteView text, KeyWriter& out) {
  const std::optional<long double> number = read_number(text);
  const Class kind = class_of(number);
  out.put(kind);

  int exponent = 0;
  const bool has_digits = kind == kNegative || kind == kPositive;
  long double mantissa = has_digits ? std::frexp(std::fabs(number.value_or(0)), &exponent) : 0;
  const u8 direction = out.flip;
  if (kind == kNegative) out.flip ^= 0xFF;
  out.put(exponent + 0x8000, 2);
  for (int bits = 0; bits < LDBL_MANT_DIG; bits += 64) {
    mantissa *= 0x1p64L;
    const auto word = static_cast<u64>(mantissa);
    out.put(word, 8);
    mantissa -= static_cast<long double>(word);
  }
  out.flip = direction;
}

}  // namespace gpusort
