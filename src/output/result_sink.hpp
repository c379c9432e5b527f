// How a result, or a slice of one, is stored in a file.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "input/source.hpp"
#include "output/encoding_sink.hpp"
#include "output/spool.hpp"
#include "output/verifier.hpp"

namespace gpusort {

/// The memory that a ResultSink for the output `path` takes of `budget`, apart from its verifier.
[[nodiscard]] u64 result_sink_bytes(const Source& source, const std::string& path,
                                    const Budget& budget);

/// The fastest sink for a new, empty file.
[[nodiscard]] std::unique_ptr<Sink> make_file_sink(File& file, const Budget& budget, Io& io);

enum class Portion {
  kWhole,
  kPart,  ///< A slice with a header of its own.
  kBare,  ///< A slice to be joined with the others, and then wrapped.
};

/// The stored bytes before and after the bare slices of an output: its header, and any end marker
/// of its compression.
struct Wrapping {
  std::vector<u8> front;
  std::vector<u8> back;

  bool operator==(const Wrapping&) const = default;
};

[[nodiscard]] Wrapping wrapping_of(const Source& source, const std::string& path,
                                   const Budget& budget, u64 records);

/// The chain of sinks for a result. It restores the inputs' header and text encoding, compresses,
/// and verifies. It must be destroyed before the ring whose pieces it takes.
class ResultSink {
 public:
  struct Target {
    File& file;
    bool is_stream = false;
    bool takes_flushes = false;  ///< See Sink::flush.
    Portion portion = Portion::kWhole;
  };

  /// `path` is the output's name. The references must outlive it.
  ResultSink(const Target& target, const std::string& path, const std::string& temp_dir,
             const Source& source, const Options& options, const Budget& budget, Io& io);

  [[nodiscard]] Sink& sink() { return *sink_; }
  /// Null unless the options ask for verification.
  [[nodiscard]] Verifier* verifier() { return verifier_.get(); }
  /// Whether nothing reaches the file before `conclude`.
  [[nodiscard]] bool holds_back() const { return spool_ != nullptr; }

  /// The header, which must be written to the sink first. For a whole result, all inputs must have
  /// been entered.
  [[nodiscard]] std::vector<u8> header() const;

  /// Call it once the sink has finished, with the `bytes` written to it. If the header states a
  /// record count, this sets it to `records`. Returns the stored size.
  [[nodiscard]] u64 conclude(u64 records, u64 bytes);
  /// The checksum of the stored bytes. It is computed only for a slice, or with `takes_flushes`.
  [[nodiscard]] PiecewiseCrc& checksum() { return checksum_; }

 private:
  [[nodiscard]] bool header_is_known_last() const;

  const Target target_;
  const Source& source_;
  PiecewiseCrc checksum_;
  std::unique_ptr<Verifier> verifier_;
  // `encoder_` and `spool_` point into the chain of `sink_`, or are null.
  EncodingSink* encoder_ = nullptr;
  Spool* spool_ = nullptr;
  std::unique_ptr<Sink> sink_;
};

}  // namespace gpusort
