#include "base/mention.hpp"

#include "base/types.hpp"

namespace gpusort {
namespace {

// A placeholder is kMentionBegin, a letter for the setting, the value, and kMentionEnd.
constexpr char kMentionBegin = '\x0E';
constexpr char kMentionEnd = '\x0F';
constexpr char kFirstLetter = 'A';

}  // namespace

std::string mention(Setting setting, std::string_view value) {
  const auto letter = static_cast<char>(kFirstLetter + static_cast<int>(setting));
  return std::string{kMentionBegin, letter}.append(value) + kMentionEnd;
}

std::string mention_size(Setting setting, std::uint64_t bytes) {
  return mention(setting, std::to_string(ceil_div(bytes, kMiB)) + 'M');
}

std::string spell_out(std::string_view text, SettingSpeller spell) {
  std::string result;
  while (true) {
    const std::size_t begin = text.find(kMentionBegin);
    const std::size_t end =
        begin == std::string_view::npos ? begin : text.find(kMentionEnd, begin + 2);
    if (end == std::string_view::npos) return result.append(text);
    result.append(text.substr(0, begin));
    result += spell(first_mention(text), text.substr(begin + 2, end - begin - 2));
    text.remove_prefix(end + 1);
  }
}

Setting first_mention(std::string_view text) noexcept {
  const std::size_t begin = text.find(kMentionBegin);
  if (begin == std::string_view::npos || begin + 1 == text.size()) return Setting::kNone;
  return static_cast<Setting>(text[begin + 1] - kFirstLetter);
}

}  // namespace gpusort
