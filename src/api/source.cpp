#include "api/source.hpp"

#include <algorithm>

#include "api/advice.hpp"
#include "backend/backend.hpp"
#include "format/detect.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

/// A pipe that ends within this size is sorted as a file of that size would be.
constexpr u64 kMaxPeekBytes = 32 * kMiB;
constexpr const char* kFormatRemedy =
    "give --record-size or --type, or --format lines if it is text";

[[noreturn]] void refuse(const Input& input, const std::string& message) {
  throw Error(ErrorCode::kBadInput, printable(input.name()) + ": " + message);
}

}  // namespace

Source::Source(const std::vector<std::string>& paths, const std::string& output,
               const Layout& layout, const Options& options, u64 host_budget)
    : options_(options),
      host_budget_(host_budget),
      layout_(layout),
      header_rule_(layout_.header_rule()) {
  if (!layout_.is_automatic()) schema_ = layout_.compile();
  bool has_standard_input = false;
  for (const std::string& path : paths) {
    // Standard input has nothing left for a second time.
    if (path != "-" || !std::exchange(has_standard_input, true)) inputs_.emplace_back(path);
  }
  if (inputs_.empty()) throw Error(ErrorCode::kInvalidArgument, "there is no input to sort");

  take_first_header();
  if (layout_.is_automatic()) detect_format(output);
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    require_whole_records(inputs_[i], record_bytes(i).value_or(0));
  }

  if (guessed_binary_) {
    options.note_callback()(printable(first_with_data().name()) +
                            " looks binary, so it is taken as " + describe() +
                            "; --record-size or --type says otherwise");
  }
  if (options.advice_callback() && !schema_.format.is_fixed()) {
    for (const std::string& line : advise(schema_, first_with_data().peek(kProbeBytes))) {
      options.advice_callback()(line);
    }
  }
}

Input& Source::first_with_data() {
  for (Input& input : inputs_) {
    if (!input.peek(1).empty()) return input;
    input.close();
  }
  return inputs_.front();
}

/// An empty file in front must not cost the others their header lines.
void Source::take_first_header() {
  const bool has_lines = header_rule_.lines > 0 || !header_rule_.prefixes.empty();
  Input& input = has_lines && header_rule_.bytes == 0 ? first_with_data() : inputs_.front();
  header_ = take_header(input, header_rule_, host_budget_);
  headers_taken_ = &input - inputs_.data() + 1;
}

void Source::detect_format(const std::string& output) {
  Input& probed = first_with_data();
  guessed_binary_ = looks_binary(probed.peek(kProbeBytes));
  layout_.settle(guessed_binary_);
  schema_ = layout_.compile();
  if (!guessed_binary_ || output == "-") return;

  const std::optional<struct stat> target = status_of(output);
  for (const Input& input : inputs_) {
    if (target && input.is_same_file(*target)) {
      refuse(input, std::string("it looks binary, and will not be overwritten on a guess; ") +
                        kFormatRemedy);
    }
  }
}

Workload Source::measure() {
  Input& probed = first_with_data();
  Workload workload{.sample = sample_records(schema_, probed.peek(kProbeBytes)),
                    .footprint = footprint_of(schema_),
                    .has_limit = schema_.limit != kUnlimited};
  if (!options_.input_size()) {
    const u64 limit = std::min(kMaxPeekBytes, host_budget_ / tuning::kHeaderShare);
    for (u64 bytes = 4 * kProbeBytes; !probed.remaining() && bytes <= limit; bytes *= 2) {
      peeked_bytes_ = probed.peek(bytes).size();
    }
  }
  const std::optional<u64> bytes = record_bytes();
  workload.is_slow_to_read = probed.is_slow_to_read();
  workload.size_is_certain = bytes.has_value();
  workload.input_bytes =
      bytes ? *bytes + inputs_.size() * schema_.format.trailer_size() : options_.input_size();
  return workload;
}

std::optional<u64> Source::record_bytes(std::size_t input) const {
  const std::optional<u64> size = inputs_[input].remaining();
  if (!size || input < headers_taken_) return size;
  return *size - std::min(*size, header_rule_.bytes);
}

std::optional<u64> Source::record_bytes() const {
  u64 total = 0;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const std::optional<u64> size = record_bytes(i);
    if (!size) return std::nullopt;
    total += *size;
  }
  return total;
}

void Source::require_whole_records(const Input& input, u64 bytes) const {
  const u64 record_size = schema_.format.fixed_size;
  if (record_size == 0 || bytes % record_size == 0) return;
  const std::string fact = std::to_string(bytes) + " bytes is not a whole number of " +
                           std::to_string(record_size) + "-byte records (" +
                           std::to_string(bytes % record_size) + " left over); ";
  refuse(input, guessed_binary_
                    ? "it looks binary, but " + fact + kFormatRemedy
                    : fact + "check --record-size, or skip a header with --header-bytes");
}

std::unique_ptr<RecordReader> Source::open(std::size_t input, Io& io, u64 reads_ahead) {
  if (input >= headers_taken_)
    std::ignore = take_header(inputs_[input], header_rule_, host_budget_);
  const u64 read_bytes = std::max<u64>(options_.run_size().value_or(kUnlimited), 1);
  return std::make_unique<RecordReader>(*this, inputs_[input], io,
                                        ReadLimits{reads_ahead, read_bytes});
}

u64 Source::bytes_read() const {
  u64 total = 0;
  for (const Input& input : inputs_) total += input.consumed();
  return total;
}

RecordReader::RecordReader(const Source& source, Input& input, Io& io, const ReadLimits& limits)
    : source_(source), input_(input), reader_(input, io, limits), start_(input.consumed()) {}

std::optional<Lease> RecordReader::next(BufferRing& ring) {
  if (ended_) return std::nullopt;
  const RecordFormat& format = source_.schema().format;
  if (std::optional<Lease> piece = reader_.next(ring)) {
    line_is_open_ = !format.is_fixed() && piece->data().back() != format.terminator;
    return piece;
  }
  ended_ = true;
  source_.require_whole_records(input_, input_.consumed() - start_);
  if (!line_is_open_) return std::nullopt;
  Lease piece = ring.acquire();
  piece.set_data(0, 1);
  piece.data()[0] = format.terminator;
  return piece;
}

std::optional<Lease> SourceReader::next(BufferRing& ring) {
  while (reader_ || opened_ < source_.inputs()) {
    if (!reader_) reader_ = source_.open(opened_++, io_, tuning::kMaxBuffers);
    if (std::optional<Lease> piece = reader_->next(ring)) return piece;
    reader_.reset();
  }
  return std::nullopt;
}

}  // namespace gpusort
