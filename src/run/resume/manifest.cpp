#include "run/resume/manifest.hpp"

#include "run/store/numbers.hpp"

namespace gpusort {
namespace {

constexpr std::string_view kMagic = "gpusort";

void put_run(std::vector<u8>& packet, const Run& run) {
  put_numbers(packet, {run.index_offset, run.blocks});
  for (const Volume& volume : {run.total, run.largest_block})
    put_numbers(packet, {volume.bytes, volume.records, volume.key_bytes});
}

Run take_run(NumberReader& in) {
  return {
      in.take(), in.take(), {in.take(), in.take(), in.take()}, {in.take(), in.take(), in.take()}};
}

}  // namespace

std::vector<u8> Manifest::encode(const SortIdentity& identity) {
  std::vector<u8> packet;
  put_text(packet, kMagic);
  put_numbers(packet, {kFormatVersion, identity.token});
  put_text(packet, identity.ordering);
  put_text(packet, identity.output);
  for (const FileStamp& input : identity.inputs)
    put_numbers(packet, {input.size, input.modified, input.sample});
  return packet;
}

Manifest Manifest::decode(Bytes first_packet) {
  NumberReader in(first_packet);
  NumberReader::require(in.take_text() == kMagic);
  if (const u64 version = in.take(); version != kFormatVersion) {
    throw Error(ErrorCode::kInvalidArgument, "it has format version " + std::to_string(version) +
                                                 ", which needs a later release");
  }
  Manifest manifest{.identity = {in.take(), in.take_text(), in.take_text()}};
  while (in.left() > 0) manifest.identity.inputs.push_back({in.take(), in.take(), in.take()});
  NumberReader::require(!manifest.identity.inputs.empty());
  return manifest;
}

std::vector<u8> Manifest::encode(Step step, const Run& run) const {
  const auto& [records_in, dropped_hash, input, input_has_ended, runs, merge] = checkpoint;
  std::vector<u8> packet;
  put_numbers(packet, {static_cast<u64>(step), schema_hash, data_bytes, index_bytes, records_in,
                       dropped_hash});
  const MergeMark mark = merge.value_or(MergeMark{});
  const Conclusion end = conclusion.value_or(Conclusion{});
  switch (step) {
    case Step::kRun: put_numbers(packet, {input.input, input.bytes, input.rows}); break;
    case Step::kInputEnded:
    case Step::kCopying: return packet;
    case Step::kWindow:
    case Step::kMerged:
      put_numbers(packet,
                  {mark.first_run, mark.runs, mark.blocks, mark.records, mark.is_last ? 1U : 0U,
                   mark.output.bytes, mark.output.tally.hash, mark.output.tally.counted_lines});
      break;
    case Step::kConcluded: put_numbers(packet, {end.crc.value_or(0)}); [[fallthrough]];
    case Step::kConcludedWithoutCrc:
      put_numbers(packet, {end.output.size, end.output.modified, end.output.sample, end.records});
      for (const u64 number : inputs_in_place) put_numbers(packet, {number});
      return packet;
  }
  put_run(packet, step == Step::kRun ? run : mark.run);
  if (step == Step::kWindow && mark.output.crc) put_numbers(packet, {*mark.output.crc});
  if (step == Step::kWindow && mark.output.crc && mark.group_records > 0)
    put_numbers(packet, {mark.group_records});
  return packet;
}

void Manifest::apply(Bytes packet) {
  auto& [records_in, dropped_hash, input, input_has_ended, runs, merge] = checkpoint;
  NumberReader in(packet);
  const auto step = static_cast<Step>(in.take(static_cast<u64>(Step::kConcluded)));
  for (u64* member : {&schema_hash, &data_bytes, &index_bytes, &records_in, &dropped_hash})
    *member = in.take();
  if (step == Step::kRun) {
    NumberReader::require(!input_has_ended);
    input = {in.take(identity.inputs.size() - 1), in.take(), in.take()};
    runs.push_back(take_run(in));
  } else if (step == Step::kInputEnded) {
    input_has_ended = true;
  } else if (step == Step::kConcluded || step == Step::kConcludedWithoutCrc) {
    const auto crc = step == Step::kConcluded ? std::optional(in.take()) : std::nullopt;
    conclusion = {{in.take(), in.take(), in.take()}, in.take(), crc};
    inputs_in_place.clear();
    while (in.left() > 0) inputs_in_place.push_back(in.take(identity.inputs.size() - 1));
  } else if (step == Step::kCopying) {
    is_copying = true;
  } else {
    MergeMark mark{.first_run = in.take(runs.size())};
    mark = {.first_run = mark.first_run,
            .runs = in.take(runs.size() - mark.first_run),
            .blocks = in.take(),
            .records = in.take(),
            .is_last = in.take(1) != 0};
    mark.output.bytes = in.take();
    mark.output.tally = {in.take(), in.take()};
    mark.run = take_run(in);
    if (in.left() > 0) mark.output.crc = in.take();
    if (in.left() > 0) mark.group_records = in.take();
    NumberReader::require(input_has_ended && mark.runs > 0 &&
                          (step == Step::kWindow || step == Step::kMerged));
    merge = mark;
    if (step == Step::kWindow) return;
    replace_runs(runs, mark);
    merge.reset();
  }
}

}  // namespace gpusort
