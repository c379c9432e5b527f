// Printable lines, words, URLs and CSV.
#include <algorithm>
#include <array>
#include <numeric>

#include "format.hpp"
#include "spelling.hpp"

namespace gpusort::gen {
namespace {

using namespace std::string_view_literals;

/// Writes 3 to 16 small letters, about 8 on average. The lowest digits end the word, since a word
/// sorts before the longer ones that start with it.
void write_word(Digits& digits, Pen& pen) {
  constexpr std::uint64_t kLetters = 26;
  for (int length = 0; length < 16; ++length) {
    const std::uint64_t endings = length < 3 ? 0 : 5;
    const std::uint64_t digit = digits.next(endings + kLetters);
    if (digit < endings) return;
    pen << static_cast<char>('a' + digit - endings);
  }
}

/// 99 printable characters and a newline. The whole line is the key.
class Lines final : public Format {
 public:
  explicit Lines(const Shape& shape) : prefix_(shape.shared_prefix ? kPrefix : "") {}

  char* write(Draw& draw, char* out) const override {
    Pen pen(out);
    pen << prefix_;
    Digits digits(draw.rank);
    for (int i = 0; i < kRankCharacters; ++i) pen << static_cast<char>(' ' + digits.next(kBase));
    char* const newline = out + kSize - 1;
    Random(0, draw.rank).fill(pen.end(), newline - pen.end(), [](std::uint64_t word) {
      return printable_even_bytes(word) | printable_even_bytes(word >> 8) << 8;
    });
    *newline = '\n';
    return out + kSize;
  }

  [[nodiscard]] std::size_t max_size() const override { return kSize; }
  [[nodiscard]] bool has_fixed_size() const override { return true; }

 private:
  static constexpr std::size_t kSize = 100;
  static constexpr std::uint64_t kBase = '~' - ' ' + 1;
  static constexpr int kRankCharacters = 10;  // Enough to tell any two ranks apart.
  static constexpr std::string_view kPrefix =
      "2024-02-03T04:05:06Z warehouse-gateway[4711]: accepted an order with the token: ";

  /// Scales bytes 0, 2, 4 and 6 of `word` to printable characters, and clears the others.
  static std::uint64_t printable_even_bytes(std::uint64_t word) {
    constexpr std::uint64_t kEven = 0x00ff00ff00ff00ff;
    return (((word & kEven) * kBase >> 8) & kEven) + kEven / 0xff * ' ';
  }

  std::string_view prefix_;
};

/// One word on a line. The whole line is the key.
class Words final : public Format {
 public:
  explicit Words(const Shape& shape)
      : prefix_(shape.shared_prefix ? "greatgreatgreatgreatgreatgreatgreatgrand" : "") {}

  char* write(Draw& draw, char* out) const override {
    Pen pen(out);
    Digits digits(draw.rank);
    write_word(digits, pen << prefix_);
    return (pen << '\n').end();
  }

  [[nodiscard]] std::size_t max_size() const override { return prefix_.size() + 17; }

 private:
  std::string_view prefix_;
};

/// A few sites, each with a few deep folders of many pages. The whole line is the key.
class Urls final : public Format {
 public:
  explicit Urls(const Shape& shape) : prefix_(shape.shared_prefix ? kPrefix : "") {}

  char* write(Draw& draw, char* out) const override {
    Pen pen(out);
    Digits digits(draw.rank);
    pen << prefix_ << digits.pick(kSites) << digits.pick(kFolders);
    pen << 2015 + digits.next(10) << '/' << Padded{1 + digits.next(12), 2} << '/';
    pen << Padded{digits.next(100'000'000), 8} << '-';
    write_word(digits, pen);
    return (pen << ".html\n").end();
  }

  [[nodiscard]] std::size_t max_size() const override { return prefix_.size() + 160; }

 private:
  static constexpr std::string_view kPrefix =
      "https://archive.example.org/collections/public-web/crawls/2024-02/snapshots/by-address/";
  static constexpr std::array kSites = {
      "http://mirror.example.net/pub/"sv,  "https://docs.example.org/en/latest/"sv,
      "https://news.example.com/"sv,       "https://shop.example.com/catalog/"sv,
      "https://www.example.com/en-gb/"sv,  "https://www.example.com/en-us/"sv,
      "https://www.example.org/library/"sv};
  static constexpr std::array kFolders = {"articles/science-and-technology/astronomy/"sv,
                                          "articles/science-and-technology/computing/"sv,
                                          "articles/travel/"sv,
                                          "community/forums/questions-and-answers/"sv,
                                          "products/home-and-garden/furniture/"sv,
                                          "products/home-and-garden/lighting/"sv,
                                          "support/"sv};
  static_assert(std::ranges::is_sorted(kSites) && std::ranges::is_sorted(kFolders));

  std::string_view prefix_;
};

void write_day(Draw& draw, Pen& pen) {
  Random& random = draw.random;
  pen << 1990 + random.below(40) << '-' << Padded{1 + random.below(12), 2} << '-'
      << Padded{1 + random.below(28), 2};
}

/// Writes a day and a time. Records jump through the seconds of 40 years by a stride that visits
/// each once, so no two of the first billion share a moment.
void write_moment(Draw& draw, Pen& pen) {
  constexpr std::uint64_t kDay = 86'400;
  constexpr std::uint64_t kMonth = 28 * kDay;
  constexpr std::uint64_t kYear = 12 * kMonth;
  constexpr std::uint64_t kMoments = 40 * kYear;
  constexpr std::uint64_t kStride = 717'670'957;  // The golden section, which spreads them evenly.
  static_assert(std::gcd(kStride, kMoments) == 1);
  const std::uint64_t at = draw.number % kMoments * kStride % kMoments;
  pen << 1990 + at / kYear << '-' << Padded{1 + at % kYear / kMonth, 2} << '-'
      << Padded{1 + at % kMonth / kDay, 2} << ' ' << Padded{at % kDay / 3600, 2} << ':'
      << Padded{at / 60 % 60, 2} << ':' << Padded{at % 60, 2};
}

/// Orders with a number, text, a decimal, a date and a note. The key is the number, `id`.
template <void (*WriteDate)(Draw&, Pen&)>
class Csv final : public Format {
 public:
  explicit Csv(const Shape& shape) : id_base_(shape.shared_prefix ? 978'123'456 * kIds : 0) {}

  char* write(Draw& draw, char* out) const override {
    Random& random = draw.random;
    Pen pen(out);
    pen << id_base_ + Digits(draw.rank).next(kIds) << ',';
    Digits name(random.next());
    write_word(name, pen);
    pen << (random.below(10) == 0 ? ",-"sv : ","sv) << random.below(10'000) << '.'
        << Padded{random.below(100), 2} << ',';
    WriteDate(draw, pen);
    return (pen << ',' << random.pick(kNotes) << '\n').end();
  }

  [[nodiscard]] std::size_t max_size() const override { return 128; }
  [[nodiscard]] std::string_view header() const override { return "id,name,amount,date,note\n"; }

 private:
  static constexpr std::uint64_t kIds = 10'000'000'000;
  static constexpr std::array kNotes = {""sv,
                                        "paid"sv,
                                        "shipped"sv,
                                        "awaiting stock"sv,
                                        "returned unopened"sv,
                                        R"("fragile, keep upright")"sv,
                                        R"("marked ""urgent"" by the buyer")"sv,
                                        "\"ring twice\nleave at the door\""sv};

  std::uint64_t id_base_;
};

}  // namespace

std::unique_ptr<Format> make_lines(const Shape& shape) { return std::make_unique<Lines>(shape); }
std::unique_ptr<Format> make_words(const Shape& shape) { return std::make_unique<Words>(shape); }
std::unique_ptr<Format> make_urls(const Shape& shape) { return std::make_unique<Urls>(shape); }
std::unique_ptr<Format> make_csv(const Shape& shape) {
  return std::make_unique<Csv<write_day>>(shape);
}
std::unique_ptr<Format> make_events(const Shape& shape) {
  return std::make_unique<Csv<write_moment>>(shape);
}

}  // namespace gpusort::gen
