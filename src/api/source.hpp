#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/layout_compiler.hpp"
#include "gpusort/options.hpp"
#include "io/input.hpp"
#include "plan/plan.hpp"

namespace gpusort {

class Source;

/// Reads the records of one input, after its header. A last line gets its terminator.
class RecordReader {
 public:
  RecordReader(const Source& source, Input& input, Io& io, const ReadLimits& limits);

  /// As InputReader::next. Throws if the input ends within a fixed-size record.
  [[nodiscard]] std::optional<Lease> next(BufferRing& ring);

 private:
  const Source& source_;
  Input& input_;
  InputReader reader_;
  const u64 start_;
  bool line_is_open_ = false;
  bool ended_ = false;
};

/// The inputs of a sort: their format settled, and their header set aside.
class Source {
 public:
  /// Looks at the start of the inputs, and throws for all that can be known to be wrong with them.
  /// `output` is only compared with them.
  Source(const std::vector<std::string>& paths, const std::string& output, const Layout& layout,
         const Options& options, u64 host_budget);

  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] std::string describe() const { return layout_.describe(); }
  /// What goes on top of the output.
  [[nodiscard]] const Header& header() const { return header_; }
  /// The host memory that this holds.
  [[nodiscard]] u64 held_bytes() const { return header_.bytes.size() + peeked_bytes_; }
  /// The bytes of all records, if that is known. Missing terminators are not counted, and the
  /// header lines of later inputs are.
  [[nodiscard]] std::optional<u64> record_bytes() const;
  /// Samples the records for a plan. It reads ahead in a pipe, to see whether that is short.
  [[nodiscard]] Workload measure();

  [[nodiscard]] std::size_t inputs() const { return inputs_.size(); }
  /// Starts to read one input, with at most `reads_ahead` buffers. Each can be opened once.
  [[nodiscard]] std::unique_ptr<RecordReader> open(std::size_t input, Io& io, u64 reads_ahead);
  /// All that was taken from the inputs, headers too.
  [[nodiscard]] u64 bytes_read() const;

 private:
  friend class RecordReader;

  [[nodiscard]] Input& first_with_data();
  void take_first_header();
  void detect_format(const std::string& output);
  /// The bytes of an input that are left for records, if that is known.
  [[nodiscard]] std::optional<u64> record_bytes(std::size_t input) const;
  void require_whole_records(const Input& input, u64 bytes) const;

  const Options& options_;
  const u64 host_budget_;
  LayoutCompiler layout_;
  const HeaderRule header_rule_;
  std::vector<Input> inputs_;
  std::size_t headers_taken_ = 0;  // The inputs before this one have none left.
  bool guessed_binary_ = false;
  Schema schema_;
  Header header_;
  u64 peeked_bytes_ = 0;
};

/// Reads all inputs of a source, one after the other.
class SourceReader {
 public:
  SourceReader(Source& source, Io& io) : source_(source), io_(io) {}

  /// As RecordReader::next.
  [[nodiscard]] std::optional<Lease> next(BufferRing& ring);

 private:
  Source& source_;
  Io& io_;
  std::size_t opened_ = 0;
  std::unique_ptr<RecordReader> reader_;
};

}  // namespace gpusort
