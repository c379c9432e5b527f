// What the fuzz targets share. A target fails by a sanitizer's report, a false `require`, or an
// exception outside `accepts` and `unless_refused`.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/types.hpp"
#include "gpusort/error.hpp"

namespace gpusort::fuzz {

/// Tries one input. Each target defines it.
void test(std::string_view input);

inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "expected that %s\n", promise);
  std::abort();
}

/// Returns false if `parse` throws an Error, which must blame the input, in one line.
template <class Parse>
bool accepts(const Parse& parse) {
  try {
    parse();
    return true;
  } catch (const Error& failure) {
    const std::string_view message = failure.what();
    if (failure.code() == ErrorCode::kInternal) throw;
    require(message.find_first_of("\n\r\x1b") == std::string_view::npos, "a message is escaped");
    return false;
  }
}

/// The same for a function with a result.
template <class Parse>
auto unless_refused(const Parse& parse) {
  std::optional<std::invoke_result_t<Parse>> result;
  accepts([&] { result.emplace(parse()); });
  return result;
}

/// Removes the text up to the first `separator`, or all of it, and returns that part.
inline std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), part.size() + separator.size()));
  return part;
}

/// Cuts an input into packets at each "||". Each is a copy, so that ASan guards its end.
inline std::vector<std::vector<u8>> packets_of(std::string_view input) {
  std::vector<std::vector<u8>> packets;
  while (!input.empty()) {
    const Bytes packet = as_bytes(take_until(input, "||"));
    packets.emplace_back(packet.begin(), packet.end());
  }
  return packets;
}

}  // namespace gpusort::fuzz
