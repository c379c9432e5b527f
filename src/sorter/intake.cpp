#include "sorter/intake.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/errors.hpp"
#include "format/csv/sample.hpp"
#include "format/key_value/walk.hpp"
#include "gpu/gpu_backend.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

/// How many bytes of records in GPU memory are copied to the host for planning. No format looks at
/// more.
constexpr u64 kDeviceSampleBytes = kMiB;

/// Threads split a copy into chunks of this size.
constexpr u64 kShareBytes = 256 * kKiB;

void copy_on_threads(ThreadPool& pool, u8* target, Bytes source) {
  pool.for_ranges(source.size(), kShareBytes, [&](u64 begin, u64 end) {
    std::memcpy(target + begin, source.data() + begin, end - begin);
  });
}

}  // namespace

Intake::Intake(StageSettings& settings, std::unique_ptr<SpillStage>& stage)
    : settings_(settings),
      stage_(stage),
      format_(settings.layout.format()),
      head_limit_(
          std::min(tuning::kMaxPeekBytes, settings.budget.host_bytes / tuning::kHeaderShare)),
      header_bytes_(settings.layout.request().header.bytes),
      records_(format_.schema != nullptr ? settings.layout.compile().format : RecordFormat{}) {}

void Intake::check_device(u64 bytes) const {
  if (records_.states_size())
    throw_invalid_argument("keys and values can only be pushed from the host");
  check_size(bytes);
}

void Intake::check_size(u64 bytes) const {
  const u64 header = bytes_ == 0 && bytes > 0 ? header_bytes_ : 0;
  if (bytes < header) throw_invalid_argument("the first push must hold the whole header");
  if (records_.fixed_size == 0 || (bytes - header) % records_.fixed_size == 0) return;
  throw_invalid_argument("a push of " + std::to_string(bytes - header) +
                         " bytes is not a whole number of " + std::to_string(records_.fixed_size) +
                         "-byte records");
}

void Intake::check(Bytes records) const {
  check_size(records.size());
  if (records_.states_size() && !walk_key_values(records, [&](u64) {
        if (settings_.cancelled) throw_cancelled();
      }))
    throw_invalid_argument("a push does not end with a whole key and value");
}

void Intake::check(Bytes key, Bytes value) const {
  if (!records_.states_size())
    throw_invalid_argument("only Layout::key_value takes a key and a value");
  if (kKeyValueHeaderBytes + key.size() + value.size() > kMaxRecordBytes)
    throw_invalid_argument("a key and its value are over the limit of 1 GiB");
}

void Intake::push(Bytes records) {
  if (records.empty()) return;
  const u64 offset = bytes_;
  if (records_.states_size())
    walk_key_values(records, [&](u64 at) {
      if (settings_.cancelled) throw_cancelled();
      mark_record(offset + at);
    });
  append(records);
  end_line(records.back());
}

void Intake::push(Bytes records, std::span<const u64> anchors) {
  for (const u64 anchor : anchors) mark_record(bytes_ + anchor);
  append(records);
}

void Intake::push(Bytes key, Bytes value) {
  std::array<u8, kKeyValueHeaderBytes> header{};
  put_little_endian(header, key_value_header(key.size(), value.size()));
  mark_record(bytes_);
  for (const Bytes part : {Bytes(header), key, value}) append(part);
}

void Intake::push_device(const u8* records, u64 size, void* stream) {
  if (size == 0) return;
  is_on_gpu_ = true;
  u8 last_byte = 0;
  if (records_.fixed_size == 0) copy_on_stream(&last_byte, records + size - 1, 1, stream);

  // The host sees the first records, which the plan is based on.
  u64 done = 0;
  for (std::vector<u8> buffer; done < size && !(stage_ && stage_->bypasses_host());) {
    buffer.resize(std::min(size - done, kMiB));
    copy_on_stream(buffer.data(), records + done, buffer.size(), stream);
    append(buffer);
    done += buffer.size();
    if (!stage_ && head_.size() >= header_bytes_ + kDeviceSampleBytes) start(/*has_all=*/false);
  }
  if (done < size) {
    flush();
    stage_->pipeline().input().push(size - done, [&](u8* target, u64 offset, u64 bytes) {
      copy_on_stream(target, records + done + offset, bytes, stream);
    });
    bytes_ += size - done;
    report_progress();
  }
  end_line(last_byte);
}

void Intake::finish() {
  if (!stage_) start(/*has_all=*/true);
  flush();
  stage_->pipeline().finish();
}

void Intake::start(bool has_all) {
  stage_ = std::make_unique<SpillStage>(settings_, head_.bytes(), has_all, is_on_gpu_);
  if (format_.line_end != nullptr) line_end_ = stage_->first_entry().line_end;
  for (const u64 mark : head_marks_) stage_->pipeline().input().mark_record(mark);
  append_staged(head_.bytes().subspan(stage_->skipped_bytes()));
  head_.clear();
}

void Intake::append(Bytes bytes) {
  bytes_ += bytes.size();
  if (!stage_) {
    const Bytes taken = bytes.first(std::min<u64>(bytes.size(), head_limit_ - head_.size()));
    head_.append(taken, head_limit_);
    bytes = bytes.subspan(taken.size());
    if (bytes.empty()) return;
    start(/*has_all=*/false);
  }
  // The CPU's loads can take a large push without a copy in between.
  Session& session = stage_->session();
  if (bytes.size() < kShareBytes || session.plan.on_gpu() || stage_->verifier() != nullptr)
    return append_staged(bytes);
  flush();
  stage_->pipeline().input().push(bytes.size(), [&](u8* target, u64 offset, u64 size) {
    copy_on_threads(session.pool, target, bytes.subspan(offset, size));
  });
  report_progress();
}

void Intake::append_staged(Bytes bytes) {
  while (!bytes.empty()) {
    if (open_.buffer().empty()) open_ = stage_->pipeline().ring().acquire();
    const MutableBytes room = open_.buffer().subspan(open_.size());
    const Bytes part = bytes.first(std::min(bytes.size(), room.size()));
    if (part.size() > kShareBytes) {
      copy_on_threads(stage_->session().pool, room.data(), part);
    } else {
      std::memcpy(room.data(), part.data(), part.size());
    }
    bytes = bytes.subspan(part.size());
    open_.set_data(0, open_.size() + part.size());
    if (part.size() == room.size()) flush();
  }
}

void Intake::flush() {
  if (open_.size() == 0) return;
  stage_->session().pool.check_cancelled();
  stage_->push(std::exchange(open_, {}));
  report_progress();
}

void Intake::report_progress() const {
  stage_->session().progress({Progress::Phase::kReading, bytes_, settings_.options.input_size()});
}

void Intake::mark_record(u64 offset) {
  if (offset < next_mark_) return;
  next_mark_ = offset + 4 * kAnchorSpacing;
  stage_ ? stage_->pipeline().input().mark_record(offset) : head_marks_.push_back(offset);
}

void Intake::end_line(u8 last_byte) {
  const FormatRequest& request = settings_.layout.request();
  if (format_.line_end != nullptr && line_end_.empty() &&
      last_byte != static_cast<u8>(request.header.terminator)) {
    line_end_ = format_.line_end(request, head_.bytes());
  }
  if (bytes_ > header_bytes_) append(as_bytes(missing_line_end(last_byte, line_end_)));
}

}  // namespace gpusort
