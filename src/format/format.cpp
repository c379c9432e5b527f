#include "format/format.hpp"

#include <algorithm>
#include <array>

#include "format/csv/csv_format.hpp"
#include "format/fixed/fixed_format.hpp"
#include "format/genome/genome_format.hpp"
#include "format/jsonl/jsonl_format.hpp"
#include "format/key_value/key_value_format.hpp"
#include "format/lines/lines_format.hpp"
#include "format/npy/npy_format.hpp"

namespace gpusort {
namespace {

constexpr Format kUnsettledFormat{.id = Layout::Format::kAuto,
                                  .name = "an unknown format",
                                  .modifiers = ~0U,
                                  .is_for_sorters = false,
                                  .is_text = true};

/// Where two formats fit an input, the earlier wins.
constexpr std::array kFormats = {&kNpyFormat,       &kCsvFormat,      &kFixedFormat,
                                 &kLinesFormat,     &kKeyValueFormat, &kGenomeFormat,
                                 &kJsonLinesFormat, &kArrowFormat,    &kUnsettledFormat};

template <class Predicate>
const Format* find_format(const Predicate& fits) {
  const auto found = std::ranges::find_if(kFormats, [&](const Format* one) { return fits(*one); });
  return found != kFormats.end() ? *found : nullptr;
}

}  // namespace

const Format& format_of(Layout::Format id) {
  return *find_format([&](const Format& format) { return format.id == id; });
}

const Format* format_with_signature(Bytes head) {
  return find_format([&](const Format& format) {
    return format.has_signature != nullptr && format.has_signature(head);
  });
}

const Format* format_implied_by(unsigned modifiers) {
  return find_format([&](const Format& format) { return (format.implied_by & modifiers) != 0; });
}

const Format* format_claiming(const FormatRequest& request, Bytes head) {
  return find_format([&](const Format& format) {
    return format.claims != nullptr && format.claims(request, head);
  });
}

const Format& format_fitting(Bytes head) {
  return *find_format([&](const Format& format) {
    return format.fits_records != nullptr && format.fits_records(head);
  });
}

}  // namespace gpusort
