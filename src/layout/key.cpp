#include "gpusort/key.hpp"

#include <charconv>
#include <optional>

#include "gpusort/error.hpp"
#include "gpusort/text.hpp"

namespace gpusort {
namespace {

std::optional<std::uint64_t> whole_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (failure != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::string type_name(const Key& key) {
  if (key.kind() == Key::Kind::kBytes) return "bytes" + std::to_string(key.size());
  const char* letters = key.kind() == Key::Kind::kUnsigned ? "u"
                        : key.kind() == Key::Kind::kSigned ? "i"
                        : key.kind() == Key::Kind::kFloat  ? "f"
                                                           : "bf";
  return letters + std::to_string(8 * key.size()) + (key.is_big_endian() ? "be" : "");
}

}  // namespace

Key Key::parse_type(std::string_view text) {
  for (const Key& key : {u8(0), u16(0), u32(0), u64(0), u128(0), i8(0), i16(0), i32(0), i64(0),
                         i128(0), f16(0), bf16(0), f32(0), f64(0)}) {
    if (text == type_name(key) || text == type_name(key) + "le") return key;
    if (text == type_name(key.big_endian())) return key.big_endian();
  }
  constexpr std::string_view kBytes = "bytes";
  if (text.starts_with(kBytes)) {
    const std::uint64_t size = whole_number(text.substr(kBytes.size())).value_or(0);
    if (size > 0) return bytes(0, size);
  }
  throw Error(ErrorCode::kInvalidArgument,
              "'" + printable(text) +
                  "' is not a key type; use u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 f16 bf16 f32 "
                  "f64, each with an optional 'be', or bytesN");
}

Key Key::parse(std::string_view text) {
  constexpr std::string_view kDescending = ":desc";
  const bool descends = text.ends_with(kDescending);
  const std::string_view rest = text.substr(0, text.size() - (descends ? kDescending.size() : 0));
  const std::size_t colon = rest.find(':');
  const std::optional<std::uint64_t> offset = whole_number(rest.substr(0, colon));
  if (!offset || colon == std::string_view::npos || rest.rfind(':') != colon) {
    throw Error(ErrorCode::kInvalidArgument,
                "'" + printable(text) + "' is not a key; write OFFSET:TYPE[:desc], such as 8:u32");
  }
  Key key = parse_type(rest.substr(colon + 1));
  key.offset_ = *offset;
  key.descending_ = descends;
  return key;
}

std::string Key::to_string() const {
  return std::to_string(offset_) + ':' + type_name(*this) + (descending_ ? ":desc" : "");
}

}  // namespace gpusort
