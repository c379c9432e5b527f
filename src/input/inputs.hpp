#pragma once

#include <string>
#include <vector>

#include "gpusort/layout.hpp"
#include "io/input.hpp"
#include "plan/codec_plan.hpp"

namespace gpusort {

enum class Opening {
  kInTurn,    ///< One input after the other, as for a sort.
  kInShares,  ///< The same, by the tasks of a cluster.
  kAtOnce,    ///< Side by side, as for a merge.
};

/// The inputs of one call, each decompressed if it needs that. One thread at a time.
class Inputs {
 public:
  /// `paths` must outlive it. Throws if one is missing, or if the budget cannot hold the window
  /// that one starts with.
  Inputs(const std::vector<std::string>& paths, Compression compression, const Budget& budget,
         Opening opening);

  [[nodiscard]] std::size_t size() const { return inputs_.size(); }
  /// Starts its decoder, if it has one.
  [[nodiscard]] Input& operator[](std::size_t index);

  /// Whether it can be looked at now and closed again.
  [[nodiscard]] bool is_plain_file(std::size_t index) const;
  /// As Input::remaining.
  [[nodiscard]] std::optional<u64> remaining(std::size_t index) const;
  /// A guess at the size of all of them, if all are files.
  [[nodiscard]] std::optional<u64> guessed_bytes() const { return guessed_bytes_; }
  [[nodiscard]] const Input* find_file(const struct stat& status) const;
  /// As Input::require_unchanged, for all of them.
  void require_unchanged() const;
  /// As Input::stored_consumed, for those from `first` up to `end`.
  [[nodiscard]] u64 stored_consumed(std::size_t first, std::size_t end) const;

  /// The memory that decoders may take, and how many inputs they allow at once.
  [[nodiscard]] u64 decoder_bytes() const {
    return decoders_ ? decoders_->at_once * decoders_->bytes : 0;
  }
  [[nodiscard]] u64 max_at_once() const { return decoders_ ? decoders_->at_once : kUnlimited; }
  /// The memory that they take while they are closed, with the caller's `paths`.
  [[nodiscard]] u64 closed_bytes() const { return closed_bytes_; }
  /// The descriptors that it holds.
  [[nodiscard]] u64 open_count() const;

 private:
  void open_streams();
  /// Returns the memory that its decoder needs.
  u64 identify(std::size_t index);

  std::vector<Input> inputs_;
  /// The decoder that each input still needs, or `kAuto` if that is not known yet.
  std::vector<Compression> pending_;
  u64 closed_bytes_ = 0;
  std::optional<DecoderPlan> decoders_;
  std::optional<u64> guessed_bytes_ = 0;
};

}  // namespace gpusort
