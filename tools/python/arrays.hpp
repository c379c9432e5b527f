// Arrays in host or GPU memory.
#pragma once

#include <cstdint>

#include "job.hpp"

namespace gpusort::python {

struct ManagedTensor;

/// A contiguous array of one dimension, on loan through DLPack.
class Tensor {
 public:
  /// Consumes a capsule from `__dlpack__`.
  explicit Tensor(py::capsule capsule);

  [[nodiscard]] std::uintptr_t address() const;
  [[nodiscard]] std::uint64_t size() const;
  /// As `--type` spells it.
  [[nodiscard]] std::string type() const;

 private:
  std::shared_ptr<ManagedTensor> managed_;
};

struct Memory {
  std::uintptr_t address = 0;
  std::uint64_t bytes = 0;
};

/// Sorts the values of `source` into `target`, and returns the bytes that it has written.
[[nodiscard]] std::uint64_t sort_memory(Job& job, Memory source, Memory target, bool is_on_gpu);

}  // namespace gpusort::python
