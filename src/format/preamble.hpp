// What each format has in front of an input's records.
#pragma once

#include <memory>

#include "io/input.hpp"
#include "layout/layout_compiler.hpp"

namespace gpusort {

/// What was taken off one input.
struct Entry {
  u64 lines = 0;
  std::string line_end;             ///< What its last record gets if that lacks a terminator.
  std::optional<u64> stated_bytes;  ///< Of the records that follow, if a header gives it.

  auto operator<=>(const Entry&) const = default;
};

/// The first input settles the schema and gives the output its header. Later ones must agree.
class Preamble {
 public:
  virtual ~Preamble() = default;

  /// `is_only` says that no other input follows.
  [[nodiscard]] virtual Entry take_first(Input& input, bool is_only) = 0;
  [[nodiscard]] virtual Entry take_later(Input& input) = 0;

  /// Once an input with records has been taken from, if there is one.
  [[nodiscard]] virtual Schema compile() const = 0;

  /// What goes on top of an output of `records`. Its size does not depend on them.
  [[nodiscard]] virtual std::vector<u8> header(u64 records) const = 0;
  /// The records that the inputs so far have said they hold, if the header states such a number.
  [[nodiscard]] virtual std::optional<u64> stated_records() const { return std::nullopt; }
  /// Above 0 if release 0.1.0 made other keys of the same input and layout. Resume and work folders
  /// hold this, so that runs of two orders are never merged.
  [[nodiscard]] virtual u64 key_revision() const { return 0; }
};

/// For the format of `layout`, which must outlive it. An automatic one may be settled as fixed-size
/// records or as lines after `take_first`.
[[nodiscard]] std::unique_ptr<Preamble> make_preamble(const LayoutCompiler& layout,
                                                      u64 host_budget);

}  // namespace gpusort
