#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "api/layout_compiler.hpp"
#include "gpusort/options.hpp"
#include "io/input.hpp"
#include "plan/plan.hpp"

namespace gpusort {

/// The inputs of a sort as one stream of whole records: its format settled, its headers set aside.
class Source {
 public:
  /// Looks at the start of the inputs, and throws for all that can be known to be wrong with them.
  /// `output` is only compared with them.
  Source(const std::vector<std::string>& paths, const std::string& output, const Layout& layout,
         const Options& options, u64 host_budget);

  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] std::string describe() const { return layout_.describe(); }
  /// What goes on top of the output.
  [[nodiscard]] Bytes header() const { return header_; }
  /// The host memory that this holds.
  [[nodiscard]] u64 held_bytes() const { return header_.size() + peeked_bytes_; }

  /// The bytes of all records, if that is known. Missing terminators are not counted.
  [[nodiscard]] std::optional<u64> record_bytes() const;
  [[nodiscard]] const Workload& workload() const { return workload_; }

  /// Passes all records to `consume`, in pieces from `ring`, until that returns false.
  void read(Io& io, BufferRing& ring, const std::function<bool(Lease)>& consume);
  /// All that was taken from the inputs, headers too.
  [[nodiscard]] u64 bytes_read() const;

 private:
  [[nodiscard]] Input& first_with_data();
  void detect_format(const std::string& output);
  void measure(const Options& options);
  /// Drops an input's header, and returns it.
  Bytes skip_header(Input& input) const;
  void require_whole_records(const Input& input, u64 bytes) const;

  std::vector<Input> inputs_;
  u64 host_budget_;
  LayoutCompiler layout_;
  bool guessed_binary_ = false;
  Schema schema_;
  std::vector<u8> header_;
  u64 peeked_bytes_ = 0;
  Workload workload_;
};

}  // namespace gpusort
