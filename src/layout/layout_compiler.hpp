#pragma once

#include <string>

#include "codec/compressor.hpp"
#include "format/csv/dialect.hpp"
#include "format/header.hpp"
#include "format/schema.hpp"
#include "gpusort/layout.hpp"

namespace gpusort {

/// Reads a Layout for the rest of the library.
class LayoutCompiler {
 public:
  explicit LayoutCompiler(Layout layout);

  /// `layout` with `seed` for its shuffle, unless it has one.
  [[nodiscard]] static Layout seeded(const Layout& layout, u64 seed) {
    return layout.random_seed(layout.random_seed_.value_or(seed));
  }
  /// Spells out all that was said in `layout`. Resume folders hold this, so for a given layout it
  /// must never change.
  [[nodiscard]] static std::string spell(const Layout& layout);

  [[nodiscard]] Layout::Format format() const { return layout_.format_; }
  [[nodiscard]] bool is_automatic() const { return format() == Layout::Format::kAuto; }
  [[nodiscard]] bool is_verbatim() const { return layout_.verbatim_; }

  /// Whether the caller has said what the input is, so that its signature does not matter.
  [[nodiscard]] bool states_format() const { return states_format_; }
  [[nodiscard]] bool has_limit() const { return layout_.limit_.has_value(); }

  /// Settles an automatic layout if its modifiers say what it is for.
  void settle_by_modifiers();
  /// Settles an automatic layout. Records of a fixed size are the Sort Benchmark's.
  void settle(Layout::Format format);

  [[nodiscard]] HeaderRule header_rule() const;
  [[nodiscard]] CsvRequest csv_request() const;
  [[nodiscard]] const std::vector<Column>& columns() const { return layout_.columns_; }

  /// `kAuto` leaves it to each input's content.
  [[nodiscard]] Compression input_compression() const;
  /// How the output `path` is compressed, if it is. Throws for a level that its codec lacks.
  [[nodiscard]] std::optional<Compressing> output_compression(std::string_view path) const;

  /// Throws for a modifier that does not go with the settled format.
  void check_modifiers() const;
  /// For all but CSV and NumPy. Throws if the layout makes no sense.
  [[nodiscard]] Schema compile() const;
  /// For the other formats, whose records and keys come from a header.
  [[nodiscard]] Schema complete(Schema schema) const;
  /// Such as "100-byte records by 0:bytes10".
  [[nodiscard]] std::string describe() const;

 private:
  [[nodiscard]] static Layout::Format implied_format(const Layout& layout);
  [[nodiscard]] bool is_for_lines() const;
  [[nodiscard]] Schema compile_fixed() const;
  [[nodiscard]] Schema compile_lines() const;

  Layout layout_;
  bool states_format_;
  bool is_guessed_ = false;
};

}  // namespace gpusort
