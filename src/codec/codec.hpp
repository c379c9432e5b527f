// The table of codecs: all that differs between the compressed formats of inputs and outputs.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "codec/chunking.hpp"
#include "codec/frame_reader.hpp"
#include "codec/frame_writer.hpp"
#include "gpusort/layout.hpp"

namespace gpusort {

/// The number of leading bytes that show whether a stream is compressed.
inline constexpr u64 kMagicBytes = 16;
/// A stream that is shorter than this never counts as compressed.
inline constexpr u64 kMinMagicBytes = 4;

struct Codec {
  Compression id;
  const char* name;
  std::string_view suffix;        ///< The file name suffix, such as ".gz".
  std::string_view other_suffix;  ///< A second suffix, or empty.

  /// Whether a stream that starts with `head` is of this format. `head` has `kMinMagicBytes` or
  /// more, and fewer than `kMagicBytes` only if the stream ends there.
  bool (*has_magic)(Bytes head);
  /// The memory that a reader needs for the window of the first frame in `head`.
  u64 (*first_window)(Bytes head);
  std::unique_ptr<FrameReader> (*make_reader)(const ClaimWindow&);

  int usual_level;
  int highest_level;
  u64 max_frame_bytes;  ///< The most that one written frame holds, before compression.
  /// The memory that a writer takes.
  u64 (*writer_bytes)(int level, u64 frame_bytes);
  std::unique_ptr<FrameWriter> (*make_writer)(int level);
  /// Written after the last frame, so that a reader can detect truncation between frames.
  std::string_view end_marker;
  const Chunking* chunking = nullptr;  ///< Set if a GPU can write the format.
};

[[nodiscard]] std::span<const Codec* const> all_codecs();

// Each of these returns null if there is no such codec.
[[nodiscard]] const Codec* codec_of(Compression id);
/// zstd and LZ4 share their skippable frames. If `head` holds nothing else, it counts as zstd.
[[nodiscard]] const Codec* codec_with_magic(Bytes head);
[[nodiscard]] const Codec* codec_with_suffix(std::string_view path);

/// Returns the name of a common compressor that made `head` and has no codec here, or null.
[[nodiscard]] const char* foreign_compressor(Bytes head);

}  // namespace gpusort
