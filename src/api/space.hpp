#pragma once

#include <string>
#include <vector>

#include "api/source.hpp"
#include "io/output_file.hpp"

namespace gpusort {

/// Finds out before a sort starts whether its files will fit. What surely cannot is an error, and
/// what might, by compression or by dropping records, gets a note. A tmpfs counts as memory.
class SpaceCheck {
 public:
  /// The references must outlive it. A sort that `is_resumed` has part of its space already, and is
  /// not checked.
  SpaceCheck(Source& source, const Workload& workload, OutputFile& output,
             const std::string& output_path, const std::vector<std::string>& temp_dirs,
             const Options& options, bool is_resumed);

  void check_output() const;
  /// Lowers a default budget by what the files will take of the same memory.
  void leave_room_for_files(Budget& budget) const;
  /// Turns compression on if only that can make the runs fit.
  void check_spill(Plan& plan) const;

 private:
  void fall_short(const std::string& place, u64 free, u64 needed, bool is_certain,
                  const char* remedy) const;
  /// Whether runs of the first records would shrink to `share` of their size, or might.
  [[nodiscard]] bool may_shrink_to(double share) const;

  const Workload& workload_;
  OutputFile& output_;
  const std::string& output_path_;
  const std::vector<std::string>& temp_dirs_;
  const Options& options_;
  const u64 bytes_;  // Of the records, or 0 if that is not known.
  const u64 output_bytes_;
  const bool keeps_all_;
  const bool output_is_raw_;
  std::vector<u8> sample_;
};

}  // namespace gpusort
