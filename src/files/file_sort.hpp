#pragma once

#include <memory>
#include <string>
#include <vector>

#include "job/execution.hpp"
#include "job/head_start.hpp"
#include "job/identity.hpp"
#include "output/destination.hpp"

namespace gpusort {

/// One attempt at a job, which must outlive it. With a `folder`, it goes on from what that records.
class FileSort {
 public:
  FileSort(const FileJob& job, ResumeFolder* folder);

  Stats run();

 private:
  void start();
  void check_schema();
  void read_input();
  void show_all_input_to(Verifier& verifier);
  void write_output();

  const FileJob& job_;
  const Options& options_;
  ResumeFolder* const folder_;
  StageClock clock_;
  Budget budget_;
  std::vector<std::string> temp_dirs_;
  Source source_;
  Io io_;
  MemoryMeter host_memory_;
  Workload workload_;
  bool is_resumed_ = false;
  std::unique_ptr<Engine> engine_;
  // These come last, as they may hold leases of the rings.
  Destination destination_;
  HeadStart reader_;
  Stats stats_;
};

}  // namespace gpusort
