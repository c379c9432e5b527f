#include "job/first_release.hpp"

#include "format/record_ends.hpp"
#include "format/record_splitter.hpp"
#include "input/findings.hpp"
#include "input/input_stream.hpp"
#include "keys/encoder.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

bool has_old_spellings(const Schema& schema, Bytes rows) {
  const KeySpec spec = schema.key_spec();
  RecordSplitter splitter(schema.format, rows);
  while (const std::optional<ByteView> row = splitter.next()) {
    const KeyMeasure key = encode_key(spec, *row, KeyMeasure{});
    if (key.has_new_spelling || key.has_bad_value) return false;
  }
  return true;
}

bool has_old_spellings(const Schema& schema, RecordStream& stream, u64 longest_row) {
  std::vector<u8> held;
  for (u64 size = 0, count = 1; count > 0;) {
    const u64 step = std::max(size, kMiB);
    held.resize(size + step + kReadSlack);
    count = stream.read(MutableBytes(held).subspan(size, step));
    size += count;
    const u64 whole = whole_record_bytes(schema.format, Bytes(held).first(size));
    if (!has_old_spellings(schema, Bytes(held).first(whole))) return false;
    held.erase(held.begin(), held.begin() + static_cast<std::ptrdiff_t>(whole));
    size -= whole;
    if (size > (count > 0 ? longest_row : 0)) return false;
  }
  return true;
}

}  // namespace

std::vector<u8> findings_of_first_release(const Source& source) {
  return write_findings(source.schema(), source.header_bytes(), /*revision=*/0);
}

bool has_keys_of_first_release(const FileRequest& request, const Budget& budget) {
  const Options quiet;
  Source source(request.inputs, request.output, request.layout, quiet, budget);
  if (source.preamble().key_revision() == 0) return true;
  const Schema& schema = source.schema();
  if (schema.encoder != Encoder::kCsv || schema.format.quote != '"' || schema.format.escape != 0)
    return false;
  StageClock clock;
  std::atomic<u64> progress = 0;
  for (std::size_t i = 0; i < source.inputs().size(); ++i) {
    InputStream stream(source, i, clock, progress);
    if (!has_old_spellings(schema, stream, budget.host_bytes / tuning::kRecordShare)) return false;
  }
  return true;
}

}  // namespace gpusort
