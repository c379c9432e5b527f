#include "api/inputs.hpp"

#include <algorithm>
#include <utility>

#include "base/machine.hpp"
#include "codec/decoder.hpp"
#include "codec/zstd_header.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"
#include "plan/tuning.hpp"

namespace gpusort {

Inputs::Inputs(const std::vector<std::string>& paths, Compression compression, const Budget& budget,
               Opening opening) {
  bool has_standard_input = false;
  for (const std::string& path : paths) {
    // Standard input has nothing left for a second time.
    if (path != "-" || !std::exchange(has_standard_input, true))
      slots_.push_back({Input(path), compression});
  }
  if (slots_.empty()) throw Error(ErrorCode::kInvalidArgument, "there is no input to sort");
  if (opening == Opening::kAtOnce) open_streams();

  // A later stream may have no writer yet, so it is left alone, and may turn out compressed.
  u64 least_bytes = 0;
  const Input* neediest = &slots_.front().input;
  bool has_data = false;
  for (Slot& slot : slots_) {
    const std::optional<u64> stored = slot.input.remaining();
    if (slot.input.is_file() || slot.input.is_open() || !has_data) {
      const u64 needed = compression != Compression::kNone ? identify(slot) : 0;
      if (needed > least_bytes) neediest = &slot.input;
      least_bytes = std::max(least_bytes, needed);
      has_data = has_data || stored > 0U || !slot.input.peek(1).empty();
      if (slot.input.remaining() == 0U || slot.input.is_file()) slot.input.close();
    } else if (compression != Compression::kNone) {
      least_bytes = std::max(least_bytes, kDecoderBytes);
    }
    const u64 ratio = slot.pending == Compression::kNone ? 1 : tuning::kAssumedCompressionRatio;
    guessed_bytes_ =
        guessed_bytes_ && stored ? std::optional(*guessed_bytes_ + *stored * ratio) : std::nullopt;
  }
  if (least_bytes == 0) return;
  try {
    decoders_ = plan_decoders(budget, least_bytes, opening == Opening::kAtOnce ? size() : 1);
  } catch (const Error& failure) {
    throw Error(failure.code(), printable(neediest->name()) + ": " + failure.what() +
                                    ", or --input-compression none if it is not compressed");
  }
}

/// One writer may feed several FIFOs, as `tee` does, and write to none until all are open.
void Inputs::open_streams() {
  constexpr u64 kOtherDescriptors = 10;
  const u64 streams =
      std::ranges::count_if(slots_, [](const Slot& slot) { return !slot.input.is_file(); });
  if (spare_descriptors(streams + kOtherDescriptors) < streams + kOtherDescriptors) return;
  for (Slot& slot : slots_) {
    if (!slot.input.is_file()) slot.input.open();
  }
}

u64 Inputs::identify(Slot& slot) {
  const Bytes head = slot.input.peek(kMagicBytes);
  if (slot.pending == Compression::kAuto || head.empty()) slot.pending = compression_of(head);
  return slot.pending == Compression::kNone
             ? 0
             : kDecoderBytes + first_zstd_window(slot.input.peek(kPageBytes));
}

Input& Inputs::operator[](std::size_t index) {
  Slot& slot = slots_[index];
  if (slot.pending != Compression::kNone && identify(slot) > 0) {
    const DecoderPlan plan = decoders_.value_or(DecoderPlan{});
    slot.input.decode([&](std::unique_ptr<ByteStream> stored) {
      return make_decoder(std::exchange(slot.pending, Compression::kNone), std::move(stored),
                          slot.input.name(), {plan.bytes, plan.threads});
    });
  }
  return slot.input;
}

bool Inputs::is_plain_file(std::size_t index) const {
  return slots_[index].pending == Compression::kNone && slots_[index].input.is_file();
}

std::optional<u64> Inputs::remaining(std::size_t index) const {
  return slots_[index].pending == Compression::kNone ? slots_[index].input.remaining()
                                                     : std::nullopt;
}

const Input* Inputs::find_file(const struct stat& status) const {
  const auto found = std::ranges::find_if(
      slots_, [&](const Slot& slot) { return slot.input.is_same_file(status); });
  return found != slots_.end() ? &found->input : nullptr;
}

u64 Inputs::stored_consumed(std::size_t first, std::size_t end) const {
  u64 total = 0;
  for (std::size_t i = first; i < end; ++i) total += slots_[i].input.stored_consumed();
  return total;
}

u64 Inputs::open_count() const {
  return std::ranges::count_if(slots_, [](const Slot& slot) { return slot.input.is_open(); });
}

}  // namespace gpusort
