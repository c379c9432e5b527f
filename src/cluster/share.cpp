#include "cluster/share.hpp"

#include <fcntl.h>

#include <algorithm>

#include "codec/decoder.hpp"
#include "format/detect.hpp"
#include "gpusort/text.hpp"

namespace gpusort {
namespace {

bool can_enter_midway(const Source& source, const File& file, u64 size) {
  if (!source.layout().format().splits_anywhere || source.utf16()) return false;
  const Compression compression = source.layout().input_compression();
  if (compression != Compression::kAuto) return compression == Compression::kNone;
  std::vector<u8> head(std::min(size, kMagicBytes));
  file.read_at(0, head, head.size());
  return codec_with_magic(head) == nullptr;
}

/// The start of the first line at or after `offset`, which must not be 0. The search gives up on a
/// line that is too long to sort. The task that has the line's start reports it.
u64 next_line(const File& file, u64 size, u64 offset, u8 terminator) {
  const u64 end = std::min(size, offset + kMaxRecordBytes + 1);
  std::vector<u8> piece;
  for (u64 at = offset - 1; at < end; at += piece.size()) {
    piece.resize(std::min(kProbeBytes, end - at));
    file.read_at(at, piece, piece.size());
    if (const auto found = std::ranges::find(piece, terminator); found != piece.end())
      return at + (found - piece.begin()) + 1;
  }
  return end;
}

/// The first record boundary at or after `offset` in an input. If the input cannot be split, its
/// nearer end.
InputMark boundary_within(Source& source, u64 index, const std::string& path, u64 size,
                          u64 offset) {
  if (const Tables* tables = source.tables()) return tables->boundary_near(index, offset);
  const File file = File::open(path, O_RDONLY);
  if (!can_enter_midway(source, file, size)) return {offset > size / 2 ? index + 1 : index};
  const u64 header = source.enter(index).consumed();
  if (offset <= header) return {index};
  const RecordFormat& format = source.schema().format;
  const u64 start = format.is_fixed() ? header + round_up(offset - header, format.fixed_size)
                                      : next_line(file, size, offset, format.terminator);
  return start < size ? InputMark{index, start - header} : InputMark{index + 1};
}

}  // namespace

Share share_of(ClusterSort::Part part, Source& source, const std::vector<std::string>& inputs,
               const std::vector<FileStamp>& stamps) {
  __uint128_t total = 0;
  for (const FileStamp& stamp : stamps) total += stamp.size;
  const auto boundary = [&](u64 before_part) -> InputMark {
    auto offset = static_cast<u64>(total * before_part / part.count);
    for (u64 i = 0; i < inputs.size() && before_part < part.count; offset -= stamps[i++].size) {
      if (offset == 0) return {i};
      if (offset < stamps[i].size)
        return boundary_within(source, i, inputs[i], stamps[i].size, offset);
    }
    return {inputs.size()};
  };
  return {boundary(part.index), boundary(part.index + 1)};
}

std::optional<std::string> note_on_uneven(const Source& source, u64 parts) {
  const auto offset_of = [&](const InputMark& mark) {
    return source.stored_before(mark) + (source.tables() != nullptr ? 0 : mark.bytes);
  };
  const u64 total = offset_of({source.inputs().size()});
  const u64 own = offset_of(source.share().end) - offset_of(source.share().begin);
  if (own < total / parts * 2 + kGiB) return std::nullopt;
  return "one part has " + format_size(own) + " of " + format_size(total) +
         ", since CSV, UTF-16, compressed inputs and row groups are not divided; more of them "
         "would keep "
         "more tasks busy";
}

}  // namespace gpusort
