#include "support/hostile_lines.hpp"

#include <algorithm>
#include <cctype>

namespace gpusort::test {

using namespace std::string_literals;
using namespace std::string_view_literals;

HostileLines::HostileLines(Random& random) : random_(random) {
  if (random.one_in(8)) {
    flags_.emplace_back("-z");
    terminator_ = '\0';
    separators_ += '\n';
  }
  if (random.one_in(2)) {
    const char separator =
        random.pick({',', ',', ':', '\t', ' ', '.', '-', '0', '\0', '\n', '\xFF'});
    flags_.push_back("-t" + (separator == '\0' ? "\\0"s : std::string(1, separator)));
    separators_ = std::string(6, separator) + ' ';
    keys_start_anywhere_ = separator == '0';
  }
  for (u64 keys = random.pick<u64>({0, 1, 1, 2, 3, 5}); keys > 0; --keys) add_key();
  if (const std::string global = letters(); !global.empty()) {
    flags_.insert(random.one_in(2) ? flags_.begin() : flags_.end(), '-' + global);
  }
  tokens_.resize(random.pick<u64>({2, 6, 40}));
  for (std::string& each : tokens_) each = token();
}

std::string HostileLines::letters() {
  if (random_.one_in(3)) return "";
  std::string drawn =
      random_.pick({"", "", "n", "n", "g", "h", "M", "V", "V", "d", "i", "di", "dV", "iV"});
  for (const char letter : "bfr"sv) {
    if (random_.one_in(4)) drawn += letter;
  }
  if (random_.one_in(60)) drawn += random_.text(1, "nghMVdi");
  used_letters_ += drawn;
  return drawn;
}

std::string HostileLines::position(u64 least_field, u64 least_character) {
  std::string text = std::to_string(least_field + random_.below(random_.one_in(20) ? 60 : 3));
  if (!random_.one_in(4)) return text;
  keys_start_anywhere_ = true;
  return text + '.' + std::to_string(least_character + random_.below(random_.one_in(9) ? 90 : 4));
}

void HostileLines::add_key() {
  if (random_.one_in(10)) {
    flags_.push_back('+' + position(0, 0) + letters());
    if (random_.one_in(2)) flags_.push_back('-' + position(0, 0) + (random_.one_in(4) ? "b" : ""));
    return;
  }
  const std::string start = position(random_.one_in(200) ? 0 : 1, 1);
  const std::string end = random_.one_in(2) ? start.substr(0, start.find('.')) : position(1, 0);
  flags_.push_back("-k" + start +
                   (random_.one_in(4)   ? letters()
                    : random_.one_in(2) ? letters() + ',' + end
                                        : ',' + end + letters()));
}

bool HostileLines::uses(std::string_view letters) const {
  return used_letters_.find_first_of(letters) != std::string::npos;
}

std::string HostileLines::number() {
  const auto digits = [&] {
    const u64 size = random_.pick<u64>({0, 1, 1, 1, 2, 3, 9, 17, 18, 19, 20, 40, 260});
    return random_.text(size, random_.pick({"0123456789"sv, "01"sv, "09"sv, "9"sv}));
  };
  std::string text =
      random_.pick({"", "", "", "-", "-", "+", " ", "0", "-0", "0x", "--"}) + digits();
  if (random_.one_in(3)) text += '.' + digits();
  if (random_.one_in(5)) {
    text += random_.pick({"e1", "e-2", "E+3", "e", "e400", "e-4940", "e5000", "p3", ",000", ".5"});
  }
  return text + (random_.one_in(3) ? random_.text(1, "KkMmGTPEZYe ") : "");
}

std::string HostileLines::token() {
  const bool numbers = uses("ngh") && !random_.one_in(4);
  switch (numbers ? 0 : uses("V") && random_.one_in(2) ? 1 : random_.below(8)) {
    case 0: return number();
    case 1:
      return random_.text(random_.below(9),
                          random_.pick({"a.0"sv, "aZ019..~-_"sv, "a1.~\xE9\1"sv}));
    case 2:
      return random_.pick(
          {"jan", "FEB", "March", " dec", "Ju", "JUNE", "inf", "-Infinity", ".", ".."});
    case 3: return random_.text(random_.below(4), "\0\1\t\n\v\x7F\x80\xC3\xFF "sv);
    case 4: return random_.bytes(random_.below(6));
    case 5: return std::string(random_.pick<u64>({7, 8, 62, 63, 64, 130, 300}), 'x');
    default: return random_.text(random_.below(5), "abAB_`{@[ ");
  }
}

std::string HostileLines::line() {
  std::string text;
  for (u64 fields = random_.below(random_.one_in(30) ? 70 : 6); fields > 0; --fields) {
    text += random_.one_in(4) ? token() : tokens_[random_.below(tokens_.size())];
    if (random_.one_in(8)) text += token();
    if (fields > 1) text += random_.text(random_.one_in(5) ? 2 : 1, separators_);
  }
  std::erase(text, terminator_);
  return text;
}

bool HostileLines::meets_a_known_fault(const std::string& line) const {
  if (uses("nh") && line.find('\x80') != std::string::npos) return true;
  if (uses("h") && line.find_first_of("RQrq") != std::string::npos) return true;
  if (uses("g") && std::ranges::search(line, "nan"sv, {}, ::tolower)) return true;
  if (!uses("V")) return false;
  // No key may start with a dot and then a letter or a tilde.
  for (std::size_t at = 0; (at = line.find('.', at)) != std::string::npos; ++at) {
    const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(line[i]); };
    const bool may_start_a_key = keys_start_anywhere_ || at == 0 || std::isalnum(byte(at - 1)) == 0;
    const bool may_be_suffix = std::isalpha(byte(at + 1)) != 0 || byte(at + 1) == '~' ||
                               (uses("i") && std::isprint(byte(at + 1)) == 0);
    if (may_start_a_key && may_be_suffix) return true;
  }
  return false;
}

std::string HostileLines::file(u64 max_lines) {
  std::vector<std::string> lines;
  for (u64 tries = random_.below(max_lines + 1); tries > 0; --tries) {
    const std::string drawn =
        !lines.empty() && random_.one_in(6) ? lines[random_.below(lines.size())] : line();
    if (!meets_a_known_fault(drawn)) lines.push_back(drawn);
  }
  std::string text = join(lines, {&terminator_, 1});
  if (!text.empty() && random_.one_in(4)) text.pop_back();
  return text;
}

}  // namespace gpusort::test
