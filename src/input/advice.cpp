#include "input/advice.hpp"

#include <clocale>
#include <cstring>
#include <optional>

#include "base/mention.hpp"
#include "codec/codec.hpp"
#include "format/detect.hpp"
#include "gpusort/text.hpp"
#include "keys/decimal.hpp"
#include "keys/fields.hpp"

namespace gpusort {
namespace {

/// Returns the number at the start of `text` if it has an exponent, unless a letter follows, as in
/// a hexadecimal id.
std::optional<ByteView> number_with_exponent(ByteView text) {
  u32 at = read_decimal(text).end;
  if (at == 0 || !is_digit(text[at - 1]) || at + 1 >= text.size || to_upper(text[at]) != 'E') {
    return std::nullopt;
  }
  ++at;
  if (text[at] == '+' || text[at] == '-') ++at;
  const u32 end = skip_digits(text, at);
  if (end == at || (end < text.size && is_letter(text[end]))) return std::nullopt;
  return text.slice(skip_blanks(text), end);
}

std::optional<std::string> find_exponent(const Schema& schema, Bytes head) {
  std::optional<std::string> found;
  for_each_record(schema.format, head, [&](ByteView line) {
    const Fields fields(line, schema.syntax);
    for (const KeyPart& part : schema.parts) {
      if (found || part.text.order != TextField::Order::kNumeric) continue;
      if (const std::optional<ByteView> number = number_with_exponent(fields.text(part.text))) {
        found.emplace(number->data, number->data + std::min(number->size, 40U));
      }
    }
  });
  return found;
}

/// Whether the environment names a locale that is installed and does not collate in byte order.
bool locale_collates_otherwise() {
  const locale_t locale = ::newlocale(LC_COLLATE_MASK, "", nullptr);
  if (locale == nullptr) return false;
  const bool differs = ::strcoll_l("B", "a", locale) >= 0 || ::strcoll_l("a", "~", locale) >= 0;
  ::freelocale(locale);
  return differs;
}

}  // namespace

bool is_named_csv(std::string name) {
  for (char& byte : name) byte = static_cast<char>(is_letter(byte) ? byte | 0x20 : byte);
  if (codec_with_suffix(name) != nullptr) name.resize(name.rfind('.'));
  return name.ends_with(".csv");
}

bool has_quoted_newline(Bytes head) {
  bool found = false;
  for (const u8 delimiter : as_bytes(",;\t|")) {
    for_each_record(
        {.boundary = Boundary::kUnquotedTerminator, .delimiter = delimiter}, head,
        [&](ByteView row) { found = found || std::memchr(row.data, '\n', row.size) != nullptr; });
  }
  return found;
}

std::vector<std::string> advise(const Schema& schema, Bytes head) {
  std::vector<std::string> advice;
  if (const std::optional<std::string> number = find_exponent(schema, head)) {
    advice.push_back(mention(Setting::kLineKey, "n") + " ignores the exponent in '" +
                     printable(*number) + "'; use " + mention(Setting::kLineKey, "g") +
                     " to read it");
  }
  if (locale_collates_otherwise()) {
    advice.emplace_back(
        "text is sorted in byte order, and your locale collates otherwise; set LC_ALL=C for join, "
        "comm and the like to agree");
  }
  return advice;
}

}  // namespace gpusort
