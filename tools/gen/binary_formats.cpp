// Sort Benchmark records and typed arrays.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>

#include "format.hpp"

namespace gpusort::gen {
namespace {

static_assert(std::endian::native == std::endian::little);

/// The leading bits of every key that has a shared prefix.
constexpr std::uint64_t kPrefixBits = 0xd1b54a32d192ed03;

/// Stores the low `size` bytes of `value`.
void store_big_endian(std::uint64_t value, std::size_t size, char* out) {
  value = __builtin_bswap64(value << (64 - 8 * size));
  std::memcpy(out, &value, size);
}

/// A 10-byte key, the record's number in 5 big-endian bytes, then filler; cut off at the size.
class Records final : public Format {
 public:
  explicit Records(const Shape& shape) : shape_(shape) {}

  char* write(Draw& draw, char* out) const override {
    if (shape_.record_size >= kHeadSize) {
      write_head(draw, out);
      write_filler(draw.random, out + kHeadSize, shape_.record_size - kHeadSize);
    } else {
      std::array<char, kHeadSize> head{};
      write_head(draw, head.data());
      std::copy_n(head.data(), shape_.record_size, out);
    }
    return out + shape_.record_size;
  }

  [[nodiscard]] std::size_t max_size() const override { return shape_.record_size; }
  [[nodiscard]] bool has_fixed_size() const override { return true; }

 private:
  static constexpr std::size_t kKeySize = 10;
  static constexpr std::size_t kPrefixSize = 7;
  static constexpr std::size_t kNumberSize = 5;  // More leading zeros would compress.
  static constexpr std::size_t kHeadSize = kKeySize + kNumberSize;
  static constexpr std::size_t kRepeatSize = 32;

  void write_head(const Draw& draw, char* out) const {
    if (shape_.shared_prefix) {
      constexpr std::size_t kRestSize = kKeySize - kPrefixSize;
      store_big_endian(kPrefixBits, kPrefixSize, out);
      store_big_endian(draw.rank >> (64 - 8 * kRestSize), kRestSize, out + kPrefixSize);
    } else {
      store_big_endian(draw.rank, sizeof(Rank), out);
      store_big_endian(scramble(draw.rank), kKeySize - sizeof(Rank), out + sizeof(Rank));
    }
    store_big_endian(draw.number, kNumberSize, out + kKeySize);
  }

  void write_filler(Random& random, char* out, std::size_t size) const {
    if (!shape_.compressible) return random.fill(out, size, std::identity{});
    for (std::size_t at = 0; at < size; at += kRepeatSize) {
      std::fill_n(out + at, std::min(kRepeatSize, size - at), static_cast<char>(random.next()));
    }
  }

  Shape shape_;
};

/// Values of `Size` bytes: integers over their whole range, floats from -2^20 to 2^20.
template <std::size_t Size>
class Array final : public Format {
 public:
  explicit Array(const Shape& shape) : shape_(shape) {}

  char* write(Draw& draw, char* out) const override {
    std::uint64_t bits = bits_of(shape_.shared_prefix ? behind_prefix(draw.rank) : draw.rank);
    if (shape_.type.big_endian) bits = __builtin_bswap64(bits) >> kSpareBits;
    std::memcpy(out, &bits, Size);
    return out + Size;
  }

  [[nodiscard]] std::size_t max_size() const override { return Size; }
  [[nodiscard]] bool has_fixed_size() const override { return true; }

 private:
  static constexpr int kSpareBits = 64 - 8 * Size;
  static constexpr int kSharedBits = 4 * Size;

  static Rank behind_prefix(Rank rank) {
    return (kPrefixBits & ~(~Rank{0} >> kSharedBits)) | rank >> kSharedBits;
  }

  [[nodiscard]] std::uint64_t bits_of(Rank rank) const {
    if (shape_.type.kind == ValueType::Kind::kUnsigned) return rank >> kSpareBits;
    const std::uint64_t centred = rank - (Rank{1} << 63);
    if (shape_.type.kind == ValueType::Kind::kSigned) return centred >> kSpareBits;
    const double value = static_cast<double>(static_cast<std::int64_t>(centred)) * 0x1p-43;
    return Size == sizeof(double) ? std::bit_cast<std::uint64_t>(value)
                                  : std::bit_cast<std::uint32_t>(static_cast<float>(value));
  }

  Shape shape_;
};

}  // namespace

std::unique_ptr<Format> make_records(const Shape& shape) {
  return std::make_unique<Records>(shape);
}

std::unique_ptr<Format> make_array(const Shape& shape) {
  switch (shape.type.size) {
    case 1: return std::make_unique<Array<1>>(shape);
    case 2: return std::make_unique<Array<2>>(shape);
    case 4: return std::make_unique<Array<4>>(shape);
    default: return std::make_unique<Array<8>>(shape);
  }
}

}  // namespace gpusort::gen
