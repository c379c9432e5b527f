#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "codec/decoder.hpp"
#include "gpusort/layout.hpp"
#include "io/input.hpp"
#include "plan/codec_plan.hpp"

namespace gpusort {

enum class Opening {
  kInTurn,    ///< One input after the other, as for a sort.
  kInShares,  ///< One after the other, with each task of a cluster reading its own share.
  kAtOnce,    ///< Side by side, as for a merge.
};

/// The decoders' spare memory (see DecoderPlan), which one input holds at a time, until its end.
struct SpareWindow {
  std::atomic<std::size_t> holder = kUnlimited;
  /// Set while inputs are decoded at once. It waits until that input may be the holder, and makes
  /// it so.
  std::function<void(std::size_t input)> acquire;
};

/// The inputs of one call, each decompressed if it needs that. One thread at a time, but
/// each Input that it has returned may be read on a thread of its own.
class Inputs {
 public:
  /// `paths` must outlive it. Throws if one is missing, or if the budget cannot hold the
  /// decompression window that an input starts with.
  Inputs(const std::vector<std::string>& paths, Compression compression, const Budget& budget,
         Opening opening);

  [[nodiscard]] std::size_t size() const { return inputs_.size(); }
  /// Returns an input, and starts its decoder if it needs one.
  [[nodiscard]] Input& operator[](std::size_t index);

  [[nodiscard]] const Input& at(std::size_t index) const { return inputs_[index]; }

  /// Whether the input is an uncompressed file, which can be peeked at and closed again.
  [[nodiscard]] bool is_plain_file(std::size_t index) const;
  /// As Input::remaining.
  [[nodiscard]] std::optional<u64> remaining(std::size_t index) const;
  /// An estimate of the inputs' total decompressed size, if all are files.
  [[nodiscard]] std::optional<u64> guessed_bytes() const { return guessed_bytes_; }
  [[nodiscard]] bool are_all_files() const { return guessed_bytes_.has_value(); }
  /// The total size of the files from `first` up to `end`, before any decoding.
  [[nodiscard]] u64 stored_bytes(std::size_t first, std::size_t end) const;
  [[nodiscard]] const Input* find_file(const struct stat& status) const;
  /// As Input::require_unchanged, for all inputs.
  void require_unchanged() const;
  /// As Input::stored_consumed, for the inputs from `first` up to `end`.
  [[nodiscard]] u64 stored_consumed(std::size_t first, std::size_t end) const;

  /// Set if an input is compressed, or may turn out to be.
  [[nodiscard]] const std::optional<DecoderPlan>& decoders() const { return decoders_; }
  /// The memory that decoders may take, and how many inputs they allow at once.
  [[nodiscard]] u64 decoder_bytes() const { return decoders_ ? decoders_->total_bytes() : 0; }
  [[nodiscard]] u64 max_at_once() const { return decoders_ ? decoders_->at_once : kUnlimited; }
  [[nodiscard]] SpareWindow& spare_window() const { return *spare_window_; }
  /// The memory that the inputs take while closed, including the caller's `paths`.
  [[nodiscard]] u64 closed_bytes() const { return closed_bytes_; }
  /// How many inputs hold an open descriptor.
  [[nodiscard]] u64 open_count() const;

 private:
  void open_streams();
  /// How many inputs a sort could decode at once. A pipe is read only in its turn.
  [[nodiscard]] u64 decodable_at_once(const Budget& budget) const;
  /// Detects an input's compression, and returns the memory that its decoder needs, or 0.
  u64 identify(std::size_t index);
  [[nodiscard]] DecoderBudget decoder_budget(std::size_t index) const;

  Opening opening_;
  std::unique_ptr<DecoderThreads> threads_;
  std::unique_ptr<SpareWindow> spare_window_ = std::make_unique<SpareWindow>();
  std::vector<Input> inputs_;
  /// The decoder that each input still needs, or `kAuto` if that is not known yet.
  std::vector<Compression> pending_;
  u64 closed_bytes_ = 0;
  std::optional<DecoderPlan> decoders_;
  std::optional<u64> guessed_bytes_ = 0;
};

}  // namespace gpusort
