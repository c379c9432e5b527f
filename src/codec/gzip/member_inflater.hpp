#pragma once

#include <memory>

#include "codec/frame_reader.hpp"

struct inflate_state;  // NOLINT(readability-identifier-naming): ISA-L gives this name.

namespace gpusort {

/// Decodes one gzip member of any size, piece by piece, with ISA-L. It throws BadFrame.
class MemberInflater {
 public:
  /// Reads the member's header. `in` must start like `kGzipMagic`.
  explicit MemberInflater(Lookahead& in);
  ~MemberInflater();

  /// The step that ends the member has checked its CRC and its size.
  [[nodiscard]] FrameReader::Step inflate(Lookahead& in, MutableBytes target);

 private:
  const std::unique_ptr<inflate_state> state_;
};

}  // namespace gpusort
