#include "format/header.hpp"

#include <algorithm>
#include <string_view>

#include "base/mention.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

constexpr u64 kLineStep = 4 * kKiB;

class HeaderReader {
 public:
  HeaderReader(Input& input, u64 host_budget) : input_(input), host_budget_(host_budget) {}

  void take_bytes(u64 size) {
    require_room(size);
    const Bytes bytes = input_.peek(size);
    if (bytes.size() < size) {
      throw Error(ErrorCode::kBadInput,
                  printable(input_.name()) + ": " + std::to_string(bytes.size()) +
                      " bytes is less than the header of " + std::to_string(size) + "; check " +
                      mention(Setting::kHeaderBytes));
    }
    take(bytes);
  }

  [[nodiscard]] bool continues_with(std::string_view prefix) {
    return std::ranges::equal(input_.peek(prefix.size()), prefix, {}, {},
                              [](char byte) { return static_cast<u8>(byte); });
  }

  void take_line(u8 terminator) {
    ++header.lines;
    for (Bytes ahead; !(ahead = input_.peek(kLineStep)).empty();) {
      const auto end = std::ranges::find(ahead, terminator);
      if (end != ahead.end()) return take({ahead.begin(), end + 1});
      take(ahead);
    }
    header.bytes.push_back(terminator);
  }

  Header header;

 private:
  void require_room(u64 more) const {
    require_header_room(input_, std::max(more, header.bytes.size() + more), host_budget_);
  }

  void take(Bytes bytes) {
    require_room(bytes.size());
    header.bytes.insert(header.bytes.end(), bytes.begin(), bytes.end());
    input_.skip(bytes.size());
  }

  Input& input_;
  u64 host_budget_;
};

}  // namespace

void require_header_room(const Input& input, u64 bytes, u64 host_budget) {
  const u64 limit = host_budget / tuning::kHeaderShare;
  if (bytes <= limit) return;
  throw Error(ErrorCode::kOutOfMemory,
              printable(input.name()) + ": the header is over " + format_size(limit) +
                  ", a sixteenth of the memory budget; check the header's option, or raise " +
                  mention(Setting::kMemory));
}

Header take_header(Input& input, const HeaderRule& rule, u64 host_budget) {
  HeaderReader reader(input, host_budget);
  reader.take_bytes(rule.bytes);
  const auto at_header_line = [&] {
    if (reader.header.lines < rule.lines) return !input.peek(1).empty();
    return std::ranges::any_of(
        rule.prefixes, [&](const std::string& text) { return reader.continues_with(text); });
  };
  while (at_header_line()) reader.take_line(static_cast<u8>(rule.terminator));
  return std::move(reader.header);
}

}  // namespace gpusort
