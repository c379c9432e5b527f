#include "gpusort/stats.hpp"

#include <array>
#include <charconv>
#include <utility>

#include "gpusort/cluster.hpp"
#include "gpusort/text.hpp"

namespace gpusort {
namespace {

/// Names and values, the values in JSON already.
using Members = std::vector<std::pair<std::string, std::string>>;

/// Unlike `printf`, this does not depend on the program's locale.
std::string seconds(double value) {
  std::array<char, 32> text{};
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed, 6)
              .ptr};
}

/// Puts each member on a line of its own, unless `depth` is negative.
std::string object(const Members& members, int depth) {
  const auto line = [&](int level) { return depth < 0 ? "" : '\n' + std::string(2 * level, ' '); };
  std::string text = "{";
  for (const auto& [name, value] : members) {
    if (text.size() > 1) text += depth < 0 ? ", " : ",";
    text += line(depth + 1) + json_string(name) + ": " + value;
  }
  return text + line(depth) + '}';
}

std::string array(const std::vector<std::uint64_t>& numbers) {
  std::string text;
  for (const std::uint64_t number : numbers)
    text += (text.empty() ? "" : ", ") + std::to_string(number);
  return '[' + text + ']';
}

std::string stages_object(const std::vector<StageTiming>& stages, int depth) {
  Members members;
  for (const StageTiming& stage : stages) {
    members.emplace_back(stage.name, object({{"busy", seconds(stage.busy_seconds)},
                                             {"waiting", seconds(stage.waiting_seconds)},
                                             {"overlapped", seconds(stage.overlapped_seconds)}},
                                            -1));
  }
  return object(members, depth);
}

}  // namespace

std::string to_json(const Stats& stats) {
  Members phases;
  for (const Timing& phase : stats.phases) {
    phases.emplace_back(phase.name,
                        object({{"seconds", seconds(phase.seconds)},
                                {"read_and_write", seconds(phase.read_and_write_seconds)},
                                {"all_busy", seconds(phase.all_busy_seconds)},
                                {"stages", stages_object(phase.stages, 3)}},
                               2));
  }
  return object({{"backend", json_string(stats.backend)},
                 {"io", json_string(stats.io)},
                 {"output_compressor", json_string(stats.output_compressor)},
                 {"run_codec", json_string(stats.run_codec)},
                 {"staging", json_string(stats.staging)},
                 {"records_in", std::to_string(stats.records_in)},
                 {"records_out", std::to_string(stats.records_out)},
                 {"bytes_in", std::to_string(stats.bytes_in)},
                 {"bytes_out", std::to_string(stats.bytes_out)},
                 {"runs", std::to_string(stats.runs)},
                 {"merge_passes", std::to_string(stats.merge_passes)},
                 {"spill_bytes_written", std::to_string(stats.spill_bytes_written)},
                 {"spill_bytes_read", std::to_string(stats.spill_bytes_read)},
                 {"gpu_run_bytes", std::to_string(stats.gpu_run_bytes)},
                 {"peak_host_bytes", std::to_string(stats.peak_host_bytes)},
                 {"peak_gpu_bytes", std::to_string(stats.peak_gpu_bytes)},
                 {"worker_batches", array(stats.worker_batches)},
                 {"seconds", seconds(stats.seconds)},
                 {"bottleneck", json_string(stats.bottleneck)},
                 {"stages", stages_object(stats.stages, 1)},
                 {"phases", object(phases, 1)}},
                0) +
         '\n';
}

std::string to_json(const ClusterSort::Status& status) {
  const auto step = [](const ClusterSort::StepStatus& of) {
    return object({{"parts", std::to_string(of.count)}, {"missing", array(of.missing)}}, -1);
  };
  return object({{"finished", status.is_finished ? "true" : "false"},
                 {"input_bytes", std::to_string(status.input_bytes)},
                 {"runs", step(status.runs)},
                 {"merge", step(status.merge)}},
                0) +
         '\n';
}

}  // namespace gpusort
