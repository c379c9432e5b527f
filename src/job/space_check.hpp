#pragma once

#include <string>
#include <vector>

#include "input/source.hpp"
#include "io/output_file.hpp"
#include "io/space.hpp"

namespace gpusort {

/// Finds out before a sort starts whether its files will fit. A certain shortage is an error. A
/// shortage that compression or dropped records might avoid gets a note.
class SpaceCheck {
 public:
  /// Checks for `bytes` of the records of `source`. With 0, nothing is checked. The references must
  /// outlive it.
  SpaceCheck(Source& source, const Workload& workload, const std::string& output_path,
             const Options& options, u64 bytes);

  /// What the result will take in `folder`.
  [[nodiscard]] SpaceNeed result_in(const std::string& folder, std::string remedy) const;
  /// What the result will take as a draft of `output`, and then to publish that.
  [[nodiscard]] std::vector<SpaceNeed> needs_of(const OutputFile& output) const;
  /// What runs of all records will take in `folder`.
  [[nodiscard]] SpaceNeed runs_in(const std::string& folder, std::string remedy) const;

  void check_output(const OutputFile& output) const;
  /// For a split output.
  void check_output(const std::string& folder) const;
  /// Checks the runs that `plan` will spill to `folders`, beside a result that grows in
  /// `output_folder`. It turns compression on if only that can make them fit, and drops folders
  /// whose space the result needs.
  void check_spill(Plan& plan, std::vector<std::string>& folders,
                   const std::optional<std::string>& output_folder) const;

 private:
  /// The least that runs of `bytes` can take.
  [[nodiscard]] u64 least_run_bytes(u64 bytes) const;

  const Workload& workload_;
  const Options& options_;
  const u64 bytes_;
  const u64 output_bytes_;
  const bool is_certain_;  // Whether the input size is certain, and no record will be dropped.
  const bool output_is_raw_;
  std::vector<u8> sample_;
};

}  // namespace gpusort
