#include "codec/utf16.hpp"

#include <algorithm>

#include "base/mention.hpp"
#include "base/utf8.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"

namespace gpusort {
namespace {

constexpr u32 kFirstOfTwoUnits = 0x10000;

bool is_surrogate(u32 point) { return point >> 11 == 0xD800 >> 11; }

/// Takes a character off `text`, which has two bytes or more.
u32 take_point(Bytes& text, ByteOrder order) {
  const auto unit = [&]() -> u32 {
    return order == ByteOrder::kBig ? text[0] << 8 | text[1] : text[1] << 8 | text[0];
  };
  const u32 first = unit();
  text = text.subspan(2);
  if (first >> 10 != 0xD800 >> 10 || text.size() < 2 || unit() >> 10 != 0xDC00 >> 10) return first;
  const u32 point = kFirstOfTwoUnits + ((first & 0x3FF) << 10 | (unit() & 0x3FF));
  text = text.subspan(2);
  return point;
}

class Utf16Decoder final : public ByteStream {
 public:
  Utf16Decoder(std::unique_ptr<ByteStream> stored, ByteOrder order, std::string name)
      : in_(std::move(stored)), order_(order), name_(std::move(name)) {}

  u64 read(MutableBytes target) override {
    if (rest_.empty()) decode_step();
    return take_front(rest_, target);
  }

 private:
  static constexpr u64 kStepBytes = 32 * kKiB;

  void decode_step() {
    const Bytes stored = in_.peek(kStepBytes);
    const bool is_last = stored.size() < kStepBytes;
    if (stored.size() % 2 != 0) {
      throw Error(ErrorCode::kBadInput,
                  printable(name_) +
                      ": the UTF-16 text ends in half a character; if it is not UTF-16, give " +
                      mention(Setting::kVerbatim));
    }
    Bytes text = stored;
    u8* out = decoded_.data();
    while (text.size() > (is_last ? 0 : 2)) out = put_utf8(take_point(text, order_), out);
    in_.skip(stored.size() - text.size());
    rest_ = {decoded_.data(), out};
  }

  Lookahead in_;
  const ByteOrder order_;
  const std::string name_;
  std::vector<u8> decoded_ = std::vector<u8>(kStepBytes / 2 * 3);
  Bytes rest_;
};

}  // namespace

bool has_utf16_mark(Bytes head) {
  return as_text(head).starts_with("\xFF\xFE") || as_text(head).starts_with("\xFE\xFF");
}

std::optional<ByteOrder> utf16_order(Bytes head, bool is_whole) {
  if (!has_utf16_mark(head)) return std::nullopt;
  const ByteOrder order = head[0] == 0xFE ? ByteOrder::kBig : ByteOrder::kLittle;
  // UTF-16 text has a NUL byte in each space and line end. An odd-sized file with no NUL is
  // therefore not truncated UTF-16.
  if (is_whole && head.size() % 2 != 0 && std::ranges::count(head, 0) == 0) return std::nullopt;
  // Reject random bytes, where one unit in 32 is a lone surrogate, and UTF-32, where every other
  // unit is 0.
  u64 strays = 0;
  for (Bytes text = head; text.size() >= 2;) {
    const u32 point = take_point(text, order);
    if (point == 0 || is_surrogate(point)) ++strays;
  }
  return strays <= 2 + head.size() / 256 ? std::optional(order) : std::nullopt;
}

std::unique_ptr<ByteStream> make_utf16_decoder(std::unique_ptr<ByteStream> stored, ByteOrder order,
                                               const std::string& name) {
  return std::make_unique<Utf16Decoder>(std::move(stored), order, name);
}

std::vector<u8> Utf16Encoder::encode(Bytes piece) {
  std::vector<u8> result(2 * piece.size() + 2);
  u8* out = result.data();
  const auto put_unit = [&](u32 unit) {
    *out++ = static_cast<u8>(order_ == ByteOrder::kBig ? unit >> 8 : unit);
    *out++ = static_cast<u8>(order_ == ByteOrder::kBig ? unit : unit >> 8);
  };
  for (const u8 byte : piece) {
    if (missing_ > 0) {
      point_ = point_ << 6 | (byte & 0x3F);
      --missing_;
    } else {
      missing_ = byte < 0x80 ? 0 : byte < 0xE0 ? 1 : byte < 0xF0 ? 2 : 3;
      point_ = missing_ == 0 ? byte : byte & 0x3F >> missing_;
    }
    if (missing_ > 0) continue;
    if (point_ >= kFirstOfTwoUnits) put_unit(0xD800 | (point_ - kFirstOfTwoUnits) >> 10);
    put_unit(point_ < kFirstOfTwoUnits ? point_ : 0xDC00 | (point_ & 0x3FF));
  }
  result.resize(out - result.data());
  return result;
}

}  // namespace gpusort
