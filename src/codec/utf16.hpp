// UTF-16 text is sorted as UTF-8, and written back. A surrogate that lacks its partner is spelled
// as if it were a character, so that every input comes back with the bytes that it had.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/byte_stream.hpp"

namespace gpusort {

enum class ByteOrder { kLittle, kBig };

inline constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

/// Whether `head` starts with the byte-order mark of UTF-16.
[[nodiscard]] bool has_utf16_mark(Bytes head);

/// Returns the byte order of `head` if it has a byte-order mark and reads as UTF-16 text, which
/// random bytes do not.
[[nodiscard]] std::optional<ByteOrder> utf16_order(Bytes head, bool is_whole);

/// A read throws if `stored` ends within a unit. `name` is for messages, and not yet escaped.
[[nodiscard]] std::unique_ptr<ByteStream> make_utf16_decoder(std::unique_ptr<ByteStream> stored,
                                                             ByteOrder order,
                                                             const std::string& name);

/// Turns the output of `make_utf16_decoder` back into UTF-16. Pieces may end within a character.
class Utf16Encoder {
 public:
  explicit Utf16Encoder(ByteOrder order) : order_(order) {}

  [[nodiscard]] std::vector<u8> encode(Bytes piece);

 private:
  ByteOrder order_;
  u32 point_ = 0;    // The bits of the current code point so far.
  u32 missing_ = 0;  // The UTF-8 bytes that it still lacks.
};

}  // namespace gpusort
