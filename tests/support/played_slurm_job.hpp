#pragma once

#include <cstdlib>
#include <map>
#include <optional>
#include <string>

#include "base/machine.hpp"

namespace gpusort::test {

/// While it lives, this process is in a new Slurm job that has `variables` and no other limit. No
/// other test shares the job, so default budgets in it are exact.
class PlayedSlurmJob {
 public:
  using Variables = std::map<std::string, std::string>;

  explicit PlayedSlurmJob(const Variables& variables) {
    for (const char* name : {"SLURM_JOB_ID", "SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU",
                             "SLURM_MEM_PER_GPU", "SLURM_CPUS_ON_NODE", "SLURM_JOB_CPUS_PER_NODE",
                             "SLURM_CPUS_PER_TASK", "SLURM_GPUS_ON_NODE"}) {
      const char* value = std::getenv(name);
      before_[name] = value != nullptr ? std::optional<std::string>(value) : std::nullopt;
      ::unsetenv(name);
    }
    ::setenv("SLURM_JOB_ID", std::to_string(draw_token()).c_str(), 1);
    for (const auto& [name, value] : variables) ::setenv(name.c_str(), value.c_str(), 1);
  }
  explicit PlayedSlurmJob(u64 mebibytes)
      : PlayedSlurmJob(Variables{{"SLURM_MEM_PER_NODE", std::to_string(mebibytes)}}) {}
  PlayedSlurmJob(const PlayedSlurmJob&) = delete;
  PlayedSlurmJob& operator=(const PlayedSlurmJob&) = delete;

  ~PlayedSlurmJob() {
    for (const auto& [name, value] : before_) {
      ::unsetenv(name.c_str());
      if (value) ::setenv(name.c_str(), value->c_str(), 1);
    }
  }

 private:
  std::map<std::string, std::optional<std::string>> before_;
};

}  // namespace gpusort::test
