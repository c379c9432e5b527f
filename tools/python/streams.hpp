// Arrow streams, which Python passes in capsules.
#pragma once

#include "job.hpp"

namespace gpusort::python {

/// A sorted stream. It may be exported often, since some readers first ask only for the schema, but
/// only one of the exports can be read.
class SortedStream {
 public:
  /// Reads and sorts the stream in the capsule `source`.
  SortedStream(std::shared_ptr<Job> job, const py::capsule& source);

  [[nodiscard]] py::capsule export_stream() const;
  [[nodiscard]] std::string stats() const { return stats_; }

 private:
  struct Shared;
  struct Export;

  std::shared_ptr<Shared> shared_;
  std::string stats_;
};

}  // namespace gpusort::python
