// gpusort.lib._native. The package's Python code wraps it, and _native.pyi has its types.
#include <pybind11/stl.h>

#include "arrays.hpp"
#include "streams.hpp"

namespace gpusort::python {
namespace {

/// A Sorter of keys and values.
class PairSorter {
 public:
  PairSorter(std::shared_ptr<Job> job, const Layout& layout)
      : job_(std::move(job)), sorter_(std::make_unique<Sorter>(layout, job_->options())) {}
  PairSorter(const PairSorter&) = delete;
  PairSorter& operator=(const PairSorter&) = delete;
  ~PairSorter() {
    if (job_->is_inherited()) std::ignore = sorter_.release();
  }

  void push(const py::bytes& key, const py::bytes& value) {
    job_->run([this, key_text = std::string_view(key), value_text = std::string_view(value)] {
      sorter_->push(key_text, value_text);
    });
  }
  void finish() {
    job_->run([&] { sorter_->finish(); });
  }
  void cancel() {
    job_->run([&] { sorter_->cancel(); });
    activity_.reset();
  }
  [[nodiscard]] std::string stats() {
    return to_json(job_->run([&] { return sorter_->stats(); }));
  }

  /// Returns nothing after the last pairs. One thread at a time.
  [[nodiscard]] std::optional<py::list> pull() {
    const std::optional<SortedBatch> batch = job_->run([&] { return sorter_->pull(); });
    if (!batch) return std::nullopt;
    const auto copy = [](std::span<const std::byte> bytes) {
      return py::bytes(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    };
    py::list pairs;
    for (const Record& record : *batch)
      pairs.append(py::make_tuple(copy(record.key), copy(record.value)));
    return pairs;
  }

 private:
  std::shared_ptr<Job> job_;
  std::optional<Activity> activity_{std::in_place};
  std::unique_ptr<Sorter> sorter_;
};

std::unique_ptr<PairSorter> make_pair_sorter(const std::shared_ptr<Job>& job) {
  cli::Command command = job->command();
  command.format = Layout::Format::kKeyValue;
  return std::make_unique<PairSorter>(job, command.layout());
}

std::string sort_paths(Job& job, const std::vector<std::string>& inputs,
                       const std::string& output) {
  const auto work = job.command().merge ? merge_files : sort_files;
  return to_json(
      job.run([&] { return work(inputs, output, job.command().layout(), job.options()); }));
}

Forecast plan_paths(Job& job, const std::vector<std::string>& inputs, const std::string& output) {
  const auto work = job.command().merge ? forecast_merge_files : forecast_files;
  return job.run([&] { return work(inputs, output, job.command().layout(), job.options()); });
}

py::dict as_dict(const Forecast& plan) {
  using py::arg;
  py::list details;
  for (const auto& [name, value] : plan.details) details.append(py::make_tuple(name, value));
  return py::dict(arg("format") = plan.format, arg("backend") = plan.backend,
                  arg("threads") = plan.threads, arg("host_bytes") = plan.host_bytes,
                  arg("gpu_bytes") = plan.gpu_bytes, arg("batch_bytes") = plan.batch_bytes,
                  arg("input_bytes") = plan.input_bytes, arg("runs") = plan.runs,
                  arg("merge_passes") = plan.merge_passes, arg("temp_bytes") = plan.temp_bytes,
                  arg("output_compressor") = plan.output_compressor, arg("details") = details);
}

void raise_as_python(
    std::exception_ptr failure) {  // NOLINT(performance-*): pybind11 fixes the type.
  try {
    if (failure) std::rethrow_exception(failure);
  } catch (const Error& error) {
    const py::object type = py::module_::import("gpusort._errors").attr("Error");
    const py::object raised = type(error.message(spell_as_keyword), static_cast<int>(error.code()));
    PyErr_SetObject(type.ptr(), raised.ptr());
  }
}

}  // namespace

// NOLINTNEXTLINE: the macro is pybind11's.
PYBIND11_MODULE(_native, module) {
  py::register_local_exception_translator(raise_as_python);
  module.def("note_fork", note_fork);
  py::class_<Job, std::shared_ptr<Job>>(module, "Job")
      .def(py::init<const Keywords&, py::object, bool>())
      .def("take_notes", &Job::take_notes)
      .def("sort_files", sort_paths)
      .def("plan",
           [](Job& job, const std::vector<std::string>& inputs, const std::string& output) {
             return as_dict(plan_paths(job, inputs, output));
           })
      .def("sort_memory", [](Job& job, std::uintptr_t source, std::uint64_t source_bytes,
                             std::uintptr_t target, std::uint64_t target_bytes, bool is_on_gpu) {
        return sort_memory(job, {source, source_bytes}, {target, target_bytes}, is_on_gpu);
      });
  py::class_<Tensor>(module, "Tensor")
      .def(py::init<py::capsule>())
      .def_property_readonly("address", &Tensor::address)
      .def_property_readonly("size", &Tensor::size)
      .def_property_readonly("type", &Tensor::type);
  py::class_<SortedStream>(module, "SortedStream")
      .def(py::init<std::shared_ptr<Job>, const py::capsule&>())
      .def("export_stream", &SortedStream::export_stream)
      .def("stats", &SortedStream::stats);
  py::class_<PairSorter>(module, "PairSorter")
      .def(py::init(&make_pair_sorter))
      .def("push", &PairSorter::push)
      .def("finish", &PairSorter::finish)
      .def("pull", &PairSorter::pull)
      .def("cancel", &PairSorter::cancel)
      .def("stats", &PairSorter::stats);
}

}  // namespace gpusort::python
