#include "pipeline/stream_merger.hpp"

#include "base/mention.hpp"
#include "format/long_record.hpp"
#include "gpusort/text.hpp"

namespace gpusort {

StreamMerger::StreamMerger(const Schema& schema, std::vector<std::unique_ptr<PieceStream>> streams,
                           u64 max_held_bytes)
    : schema_(schema),
      spec_(schema.key_spec()),
      max_held_bytes_(max_held_bytes),
      heads_(open(schema.format, std::move(streams))),
      tree_(static_cast<u32>(heads_.size()), Before{heads_.data()}) {}

std::vector<StreamMerger::Head> StreamMerger::open(
    const RecordFormat& format, std::vector<std::unique_ptr<PieceStream>> streams) {
  std::vector<Head> heads;
  heads.reserve(streams.size());
  for (std::unique_ptr<PieceStream>& stream : streams) {
    heads.push_back({std::move(stream), RecordSplitter(format)});
    read_record(heads.back());
  }
  return heads;
}

bool StreamMerger::Before::operator()(u32 a, u32 b) const {
  const Head& first = heads[a];
  const Head& second = heads[b];
  if (first.word != second.word) return first.word < second.word;
  if (!first.stream || !second.stream) return first.stream != nullptr;
  const int order = compare_keys(first.key.view(), second.key.view(), sizeof(u64));
  return order != 0 ? order < 0 : a < b;
}

void StreamMerger::advance() {
  read_record(heads_[tree_.winner()]);
  tree_.replay();
}

std::string StreamMerger::Head::place(u64 number) const {
  const Origin origin = stream->origin();
  return row_place(origin.input, origin.rows_before + number);
}

void StreamMerger::read_record(Head& head) {
  const std::optional<ByteView> record = find_record(head);
  if (!record) {
    head.stream.reset();
    head.word = ~u64{0};
    return;
  }
  head.record = *record;
  if (!head.key.assign(spec_, *record))
    throw_bad_value(schema_, *record, head.place(head.splitter.count()));
  head.word = head.key.view().word(0);
  if (record->size > kPageBytes) count_memory(head);
}

std::optional<ByteView> StreamMerger::find_record(Head& head) {
  RecordSplitter& splitter = head.splitter;
  try {
    while (true) {
      if (const std::optional<ByteView> record = splitter.next()) return record;
      count_memory(head);
      const Bytes piece = head.stream->next();
      if (piece.empty()) break;
      splitter.feed(piece);
    }
    if (!splitter.is_within_record()) return std::nullopt;
  } catch (const RecordTooLong&) {
    const auto next_piece = [&] { return head.stream->next(); };
    if (!never_ends(schema_.format, splitter.unfinished(), next_piece)) throw;
  }
  throw_unfinished_record(schema_, head.place(splitter.count() + 1));
}

void StreamMerger::count_memory(Head& head) {
  const u64 now = head.splitter.held_bytes() + head.key.held_bytes();
  held_bytes_ += now - std::exchange(head.held_bytes, now);
  if (held_bytes_ <= max_held_bytes_) return;
  throw RecordTooLong(ErrorCode::kOutOfMemory,
                      "the inputs' current records take over " + format_size(max_held_bytes_) +
                          ", which is all that the memory budget leaves for them; raise " +
                          mention(Setting::kMemory));
}

}  // namespace gpusort
