#include "codec/framing.hpp"

#include <algorithm>
#include <functional>

#include "codec/frame_reader.hpp"

namespace gpusort {

bool starts_like(Bytes head, std::string_view magic) {
  return magic.starts_with(as_text(head).substr(0, magic.size()));
}

Bytes take_exactly(Lookahead& in, u64 count) {
  const Bytes bytes = in.peek(count);
  if (bytes.size() < count) throw BadFrame::cut_short();
  in.skip(count);
  return bytes;
}

u64 skip_zeros(Lookahead& in) {
  const u64 start = in.consumed();
  for (Bytes rest; !(rest = in.peek_some()).empty() && rest.front() == 0;)
    in.skip(std::ranges::find_if(rest, std::identity{}) - rest.begin());
  return in.consumed() - start;
}

void skip_final_zeros(Lookahead& in) {
  skip_zeros(in);
  if (!in.peek(1).empty()) throw BadFrame::without_magic(/*follows_frame=*/true);
}

bool has_skippable_magic(Bytes head) {
  constexpr u64 kFirstOfSixteen = 0x184D2A50;
  return head.size() >= 4 && round_down(little_endian(head.first(4)), 16) == kFirstOfSixteen;
}

u64 skippable_size(Bytes head) {
  if (head.size() < kSkippableHeaderBytes || !has_skippable_magic(head)) return 0;
  return kSkippableHeaderBytes + little_endian(head.subspan(4, 4));
}

Bytes after_skippable_frames(Bytes head) {
  while (const u64 size = skippable_size(head))
    head = head.subspan(std::min<u64>(size, head.size()));
  return head;
}

}  // namespace gpusort
