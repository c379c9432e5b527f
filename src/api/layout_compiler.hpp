#pragma once

#include <string>

#include "format/header.hpp"
#include "format/schema.hpp"
#include "gpusort/layout.hpp"

namespace gpusort {

inline constexpr u64 kMaxFixedRecordBytes = 16 * kMiB;
inline constexpr u64 kMaxKeys = 1024;

/// Reads a Layout for the rest of the library.
class LayoutCompiler {
 public:
  explicit LayoutCompiler(Layout layout);

  [[nodiscard]] bool is_automatic() const { return layout_.format_ == Layout::Format::kAuto; }
  /// Settles an automatic layout as Sort Benchmark records or as lines.
  void settle(bool binary);

  [[nodiscard]] HeaderRule header_rule() const;

  /// Throws if the layout makes no sense.
  [[nodiscard]] Schema compile() const;
  /// Such as "100-byte records by 0:bytes10".
  [[nodiscard]] std::string describe() const;

 private:
  [[nodiscard]] bool is_for_lines() const;
  [[nodiscard]] Schema compile_fixed() const;
  [[nodiscard]] Schema compile_lines() const;

  Layout layout_;
};

}  // namespace gpusort
