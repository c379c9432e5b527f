#include "input/inputs.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "base/machine.hpp"
#include "codec/framing.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

/// The memory of `path`, with malloc's overhead unless the small-string optimisation applies.
u64 memory_of(const std::string& path) {
  constexpr u64 kMallocStep = 16;
  const bool is_on_heap = path.capacity() > std::string().capacity();
  return sizeof(std::string) +
         (is_on_heap ? round_up(path.capacity() + 1 + sizeof(std::size_t), kMallocStep) : 0);
}

}  // namespace

Inputs::Inputs(const std::vector<std::string>& paths, Compression compression, const Budget& budget,
               Opening opening)
    : opening_(opening), threads_(std::make_unique<DecoderThreads>(budget.threads)) {
  inputs_.reserve(paths.size());
  TimestampTick tick;
  bool has_standard_input = false;
  for (const std::string& path : paths) {
    // Standard input can be read only once, so a repeated "-" is skipped.
    if (path != "-" || !std::exchange(has_standard_input, true)) inputs_.emplace_back(path, tick);
    closed_bytes_ += memory_of(path) + sizeof(Input) + sizeof(Compression);
  }
  if (inputs_.empty()) throw Error(ErrorCode::kInvalidArgument, "there is no input to sort");
  pending_.assign(size(), compression);
  tick.wait();
  if (opening == Opening::kAtOnce) open_streams();

  // A later stream may have no writer yet, so it is not opened here, and the budget assumes that it
  // may be compressed.
  u64 least_bytes = 0;
  const Input* neediest = &inputs_.front();
  bool has_data = false;
  for (std::size_t i = 0; i < size(); ++i) {
    Input& input = inputs_[i];
    const std::optional<u64> stored = input.remaining();
    if (input.is_file() || input.is_open() || !has_data) {
      const u64 needed = compression != Compression::kNone ? identify(i) : 0;
      if (needed > least_bytes) neediest = &input;
      least_bytes = std::max(least_bytes, needed);
      has_data = has_data || stored > 0U || !input.peek(1).empty();
      if (input.remaining() == 0U || input.is_file()) input.close();
    } else if (compression != Compression::kNone) {
      least_bytes = std::max(least_bytes, kDecoderBytes);
    }
    const u64 ratio = pending_[i] == Compression::kNone ? 1 : tuning::kAssumedCompressionRatio;
    guessed_bytes_ =
        guessed_bytes_ && stored ? std::optional(*guessed_bytes_ + *stored * ratio) : std::nullopt;
  }
  if (least_bytes == 0) return;
  try {
    decoders_ = opening == Opening::kAtOnce
                    ? plan_decoders(budget, least_bytes, size())
                    : plan_sort_decoders(budget, least_bytes, decodable_at_once(budget));
  } catch (const Error& failure) {
    throw Error(failure.code(), printable(neediest->name()) + ": " + message_of(failure) + ", or " +
                                    mention(Setting::kInputCompression, "none") +
                                    " if it is not compressed");
  }
}

u64 Inputs::decodable_at_once(const Budget& budget) const {
  if (!are_all_files()) return 1;
  const u64 compressed = size() - std::ranges::count(pending_, Compression::kNone);
  return std::min(compressed, spare_descriptors(4 * u64{budget.threads}) / 4);
}

/// One writer may feed several FIFOs, as `tee` does, and write to none until all are open.
void Inputs::open_streams() {
  constexpr u64 kOtherDescriptors = 10;
  const u64 streams =
      std::ranges::count_if(inputs_, [](const Input& input) { return !input.is_file(); });
  if (spare_descriptors(streams + kOtherDescriptors) < streams + kOtherDescriptors) return;
  for (Input& input : inputs_) {
    if (!input.is_file()) input.open();
  }
}

u64 Inputs::identify(std::size_t index) {
  Input& input = inputs_[index];
  Compression& pending = pending_[index];
  const Bytes head =
      input.peek(has_skippable_magic(input.peek(kMagicBytes)) ? kPageBytes : kMagicBytes);
  const Codec* codec =
      pending == Compression::kAuto || head.empty() ? codec_with_magic(head) : codec_of(pending);
  pending = codec != nullptr ? codec->id : Compression::kNone;
  return codec != nullptr ? kDecoderBytes + codec->first_window(input.peek(kPageBytes)) : 0;
}

DecoderBudget Inputs::decoder_budget(std::size_t index) const {
  const DecoderPlan plan = decoders_.value_or(DecoderPlan{});
  const u64 sharers = opening_ == Opening::kAtOnce ? size() : 1;
  const auto exceed = [=, &spare = *spare_window_](u64 needed) {
    if (needed > plan.bytes + plan.spare_bytes) throw_decoders_need(needed, sharers);
    if (spare.acquire) return spare.acquire(index);
    spare.holder = index;
  };
  return {plan.bytes, exceed, threads_.get()};
}

Input& Inputs::operator[](std::size_t index) {
  Input& input = inputs_[index];
  if (pending_[index] != Compression::kNone && identify(index) > 0) {
    input.decode([&](std::unique_ptr<ByteStream> stored) {
      return make_decoder(*codec_of(std::exchange(pending_[index], Compression::kNone)),
                          std::move(stored), input.name(), decoder_budget(index));
    });
  }
  return input;
}

bool Inputs::is_plain_file(std::size_t index) const {
  return pending_[index] == Compression::kNone && inputs_[index].is_file();
}

std::optional<u64> Inputs::remaining(std::size_t index) const {
  return pending_[index] == Compression::kNone ? inputs_[index].remaining() : std::nullopt;
}

const Input* Inputs::find_file(const struct stat& status) const {
  const auto found =
      std::ranges::find_if(inputs_, [&](const Input& input) { return input.is_same_file(status); });
  return found != inputs_.end() ? &*found : nullptr;
}

void Inputs::require_unchanged() const {
  for (const Input& input : inputs_) input.require_unchanged();
}

u64 Inputs::stored_bytes(std::size_t first, std::size_t end) const {
  u64 total = 0;
  for (std::size_t i = first; i < end; ++i) total += inputs_[i].version().size();
  return total;
}

u64 Inputs::stored_consumed(std::size_t first, std::size_t end) const {
  u64 total = 0;
  for (std::size_t i = first; i < end; ++i) total += inputs_[i].stored_consumed();
  return total;
}

u64 Inputs::open_count() const { return std::ranges::count_if(inputs_, &Input::is_open); }

}  // namespace gpusort
