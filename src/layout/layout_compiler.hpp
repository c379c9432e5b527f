#pragma once

#include <optional>
#include <string>

#include "codec/compressor.hpp"
#include "format/format.hpp"
#include "gpusort/layout.hpp"
#include "layout/extras.hpp"

namespace gpusort {

/// Reads a public Layout for the rest of the library, and turns it into a Schema.
class LayoutCompiler {
 public:
  /// Throws for all that is wrong with `layout` whatever the input.
  explicit LayoutCompiler(Layout layout);

  /// `layout` with `seed` for its shuffle, unless it has one.
  [[nodiscard]] static Layout seeded(const Layout& layout, u64 seed) {
    return layout.random_seed(layout.random_seed_.value_or(seed));
  }
  /// Serialises every setting of `layout`. Resume folders store this text, so for a given layout it
  /// must never change.
  [[nodiscard]] static std::string spell(const Layout& layout);

  [[nodiscard]] static Extras extras_of(const Layout& layout);

  [[nodiscard]] const Format& format() const { return *format_; }
  [[nodiscard]] const FormatRequest& request() const { return request_; }
  [[nodiscard]] const Extras& extras() const { return extras_; }
  [[nodiscard]] bool is_automatic() const { return format_->id == Layout::Format::kAuto; }
  [[nodiscard]] bool is_verbatim() const { return layout_.verbatim_; }
  /// Whether the caller has said what the input is, so that its signature does not matter.
  [[nodiscard]] bool states_format() const {
    return layout_.format_ != Layout::Format::kAuto || is_verbatim();
  }
  [[nodiscard]] bool has_limit() const { return layout_.limit_.has_value(); }

  /// Chooses the format of an automatic layout, if its modifiers imply one.
  void settle_by_modifiers();
  /// Sets the format of an automatic layout. The fixed format means the Sort Benchmark's records.
  void settle(const Format& format);

  /// `kAuto` means that each input's content decides.
  [[nodiscard]] Compression input_compression() const;
  /// Whether the output's name decides how it is compressed.
  [[nodiscard]] static bool compresses_by_name(const Layout& layout);
  /// How the output `path` is compressed, if it is. Throws for a level that its codec lacks.
  [[nodiscard]] std::optional<Compressing> output_compression(std::string_view path) const;

  /// The codec within a table that is written to `path`, as module_abi::Writing has it, and its
  /// level.
  [[nodiscard]] std::pair<const char*, int> page_compression(std::string_view path) const;
  [[nodiscard]] std::optional<u64> row_group_size() const { return layout_.row_group_size_; }

  /// Makes the format's preamble. This compiler must outlive the result.
  [[nodiscard]] std::unique_ptr<Preamble> make_preamble(u64 host_budget) const {
    return format_->make_preamble(request_, host_budget);
  }
  /// `preamble` may be null for a format whose schema does not depend on an input.
  [[nodiscard]] Schema compile(const Preamble* preamble = nullptr) const;

  /// Such as "100-byte records by 0:bytes10".
  [[nodiscard]] std::string describe() const;

 private:
  [[nodiscard]] static Layout::Format implied_format(const Layout& layout);
  [[nodiscard]] static FormatRequest request_of(const Layout& layout);
  /// The Modifier bits that were given.
  [[nodiscard]] unsigned modifiers() const;
  /// Throws for a modifier that does not go with the format. `remedy` follows the message.
  void check_modifiers(const std::string& remedy) const;

  Layout layout_;
  const Format* format_;
  FormatRequest request_;
  Extras extras_;
};

}  // namespace gpusort
