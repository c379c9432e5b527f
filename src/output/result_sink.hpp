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

/// Whether the output `path` stores other bytes than the records have.
[[nodiscard]] bool is_encoded(const Source& source, const std::string& path);

/// The memory that a ResultSink for the output `path` takes of `budget`, apart from its verifier.
[[nodiscard]] u64 result_sink_bytes(const Source& source, const std::string& path,
                                    const Budget& budget);

/// How a GPU would compress the output `path`, or null if it cannot.
[[nodiscard]] const Chunking* gpu_chunking(const Source& source, const std::string& path);

/// Says what compresses the output `path` under `plan`. See Stats::output_compressor.
[[nodiscard]] const char* output_compressor(const Source& source, const std::string& path,
                                            const Plan& plan);

enum class Portion {
  kWhole,
  kPart,  ///< A slice, or a file of a split output, with a header of its own.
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
    bool is_summed = false;  ///< Whether `checksum` is wanted.
    u64 origin = 0;          ///< The stored bytes of an earlier attempt, at which `file` ends.
    Portion portion = Portion::kWhole;
    bool is_small = false;         ///< Whether it is too small to repay starting threads.
    Verifier* verifier = nullptr;  ///< One that has seen the files before this one, if any.
  };

  /// `path` is the output's name. The references must outlive it.
  ResultSink(const Target& target, const std::string& path, const std::string& temp_dir,
             const Source& source, const Options& options, const Budget& budget, Io& io);

  /// As Sink::reserve, for use before `follow`.
  void reserve(u64 bytes);
  /// Builds the chain for the plan of the work that makes the result. Only `reserve` and `header`
  /// may come before it.
  void follow(const Plan& plan);

  [[nodiscard]] Sink& sink() { return *sink_; }
  /// Null unless the options ask for verification.
  [[nodiscard]] Verifier* verifier() { return verifier_; }
  /// Whether the file is of no use before `conclude`.
  [[nodiscard]] bool holds_back() const { return spool_ != nullptr || source_.writes_table(); }

  /// The header, which must be written to the sink first. For a whole result, all inputs must have
  /// been entered.
  [[nodiscard]] std::vector<u8> header() const;

  /// Call it once the sink has finished, with the `bytes` written to it. If the header states a
  /// record count, this sets it to `records`. Returns the stored size.
  [[nodiscard]] u64 conclude(u64 records, u64 bytes);
  /// What the file holds, from its origin on, once `bytes` were written and the sink was flushed.
  [[nodiscard]] u64 stored_bytes(u64 bytes) const;
  /// The checksum of the stored bytes. See Target.
  [[nodiscard]] PiecewiseCrc& checksum() { return checksum_; }

  /// Adds what it has used to the `stats` of the work.
  void report(Stats& stats) const;

 private:
  [[nodiscard]] bool encodes() const;
  /// The sink that puts bytes in the file as they are.
  [[nodiscard]] std::unique_ptr<Sink> make_storing_sink();
  [[nodiscard]] std::unique_ptr<ResizingSink> make_encoder(const Plan& plan);

  const Target target_;
  const std::string path_;
  const std::string temp_dir_;
  const Source& source_;
  const Budget& budget_;
  Io& io_;
  const bool header_is_known_last_;
  const char* compressor_name_ = "none";
  PiecewiseCrc checksum_;
  std::unique_ptr<Verifier> own_verifier_;
  Verifier* verifier_;
  // `encoder_` and `spool_` point into the chain of `sink_`, or are null.
  ResizingSink* encoder_ = nullptr;
  Spool* spool_ = nullptr;
  std::unique_ptr<Sink> sink_;  // Before `follow`, at most the sink that stores.
};

}  // namespace gpusort
