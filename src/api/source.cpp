#include "api/source.hpp"

#include <algorithm>

#include "backend/backend.hpp"
#include "format/detect.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"

namespace gpusort {
namespace {

/// A header, and what is read ahead of a pipe, may each take one part in this many of the budget.
constexpr u64 kHeaderShare = 16;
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
    : host_budget_(host_budget), layout_(layout) {
  bool has_standard_input = false;
  for (const std::string& path : paths) {
    // Standard input has nothing left for a second time.
    if (path != "-" || !std::exchange(has_standard_input, true)) inputs_.emplace_back(path);
  }
  if (inputs_.empty()) throw Error(ErrorCode::kInvalidArgument, "there is no input to sort");
  if (!layout_.is_automatic()) schema_ = layout_.compile();

  const Bytes header = skip_header(inputs_.front());
  header_.assign(header.begin(), header.end());
  if (layout_.is_automatic()) detect_format(output);
  for (const Input& input : inputs_) {
    const u64 header_left = &input == inputs_.data() ? 0 : layout_.header_bytes();
    const u64 size = input.remaining().value_or(0);
    if (size >= header_left) require_whole_records(input, size - header_left);
  }
  measure(options);
  if (guessed_binary_) {
    options.note_callback()(printable(first_with_data().name()) +
                            " looks binary, so it is taken as " + describe() +
                            "; --record-size or --type says otherwise");
  }
}

Input& Source::first_with_data() {
  for (Input& input : inputs_) {
    if (!input.peek(1).empty()) return input;
    input.close();
  }
  return inputs_.front();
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

void Source::measure(const Options& options) {
  Input& probed = first_with_data();
  workload_ = {.sample = sample_records(schema_, probed.peek(kProbeBytes)),
               .fixed_size = schema_.format.is_fixed(),
               .footprint = footprint_of(schema_)};
  if (!options.input_size()) {
    const u64 limit = std::min(kMaxPeekBytes, host_budget_ / kHeaderShare);
    for (u64 bytes = 4 * kProbeBytes; !probed.remaining() && bytes <= limit; bytes *= 2) {
      peeked_bytes_ = probed.peek(bytes).size();
    }
  }
  const std::optional<u64> bytes = record_bytes();
  workload_.size_is_certain = bytes.has_value();
  workload_.input_bytes =
      bytes ? *bytes + inputs_.size() * schema_.format.trailer_size() : options.input_size();
}

std::optional<u64> Source::record_bytes() const {
  u64 total = 0;
  for (const Input& input : inputs_) {
    const std::optional<u64> size = input.remaining();
    if (!size) return std::nullopt;
    total += *size - (&input == inputs_.data() ? 0 : std::min(*size, layout_.header_bytes()));
  }
  return total;
}

Bytes Source::skip_header(Input& input) const {
  const u64 size = layout_.header_bytes();
  if (size > host_budget_ / kHeaderShare) {
    throw Error(ErrorCode::kOutOfMemory,
                "a header may take a sixteenth of the memory budget, which is " +
                    format_size(host_budget_) + "; check --header-bytes, or raise -S");
  }
  const Bytes header = input.peek(size);
  if (header.size() < size) {
    refuse(input, std::to_string(header.size()) + " bytes is less than the header of " +
                      std::to_string(size) + "; check --header-bytes");
  }
  input.skip(size);
  return header;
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

void Source::read(Io& io, BufferRing& ring, const std::function<bool(Lease)>& consume) {
  const RecordFormat& format = schema_.format;
  for (Input& input : inputs_) {
    if (&input != inputs_.data()) skip_header(input);
    const u64 start = input.consumed();
    u8 last = format.terminator;
    for (InputReader reader(input, io, ring); std::optional<Lease> piece = reader.next();) {
      if (!format.is_fixed()) last = piece->data().back();
      if (!consume(std::move(*piece))) return;
    }
    require_whole_records(input, input.consumed() - start);
    if (last != format.terminator) {
      Lease piece = ring.acquire();
      piece.set_data(0, 1);
      piece.data()[0] = format.terminator;
      if (!consume(std::move(piece))) return;
    }
  }
}

u64 Source::bytes_read() const {
  u64 total = 0;
  for (const Input& input : inputs_) total += input.consumed();
  return total;
}

}  // namespace gpusort
