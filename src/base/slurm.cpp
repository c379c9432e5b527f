#include "base/slurm.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <optional>
#include <sstream>

#include "gpusort/error.hpp"
#include "gpusort/text.hpp"

namespace gpusort {
namespace {

std::string variable_text(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? text : "";
}

/// Reads a count, or a list of counts for several nodes such as "72(x2),36". Of a list it returns
/// the least, which is safe on every node.
std::optional<u64> count_variable(const char* name) {
  std::optional<u64> least;
  std::istringstream list(variable_text(name));
  for (std::string item; std::getline(list, item, ',');) {
    u64 count = 0;
    std::from_chars(item.data(), item.data() + item.size(), count);
    if (count > 0) least = std::min(count, least.value_or(count));
  }
  return least;
}

/// Returns `count` times the memory that a variable states. A bare number is MiB, and 0 means all.
u64 memory_variable(const char* name, u64 count) {
  const std::string text = variable_text(name);
  if (text.empty()) return kUnlimited;
  try {
    const u64 bytes = parse_size(text, kMiB);
    return bytes == 0 || bytes > kUnlimited / count ? kUnlimited : bytes * count;
  } catch (const Error&) {
    return kUnlimited;
  }
}

u64 cpus_on_node() {
  for (const char* name :
       {"SLURM_CPUS_ON_NODE", "SLURM_JOB_CPUS_PER_NODE", "SLURM_CPUS_PER_TASK"}) {
    if (const std::optional<u64> cpus = count_variable(name)) return *cpus;
  }
  return 1;
}

}  // namespace

SlurmJob slurm_job() {
  const u64 gpus = count_variable("SLURM_GPUS_ON_NODE").value_or(1);
  return {.id = variable_text("SLURM_JOB_ID"),
          .memory_bytes = std::min({memory_variable("SLURM_MEM_PER_NODE", 1),
                                    memory_variable("SLURM_MEM_PER_CPU", cpus_on_node()),
                                    memory_variable("SLURM_MEM_PER_GPU", gpus)})};
}

}  // namespace gpusort
