#include "job.hpp"

#include <cxxabi.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <csignal>

#include "ext/flags.hpp"
#include "ext/setting_names.hpp"

namespace gpusort::python {
namespace {

std::atomic<int> activities = 0;
bool has_had_jobs = false;
bool may_use_gpu = true;
bool was_forked_in_job = false;

std::atomic<std::atomic<bool>*> flag_to_set = nullptr;
std::atomic<int> signals = 0;
struct sigaction pythons_action;

/// Other libraries, such as Polars, put handlers of either kind in front of Python's.
void on_interrupt(int number, siginfo_t* details, void* context) {
  ++signals;
  if (std::atomic<bool>* flag = flag_to_set) *flag = true;
  (pythons_action.sa_flags & SA_SIGINFO) != 0
      ? pythons_action.sa_sigaction(number, details, context)
      : pythons_action.sa_handler(number);
}

/// Python ends a thread that asks for the GIL as it exits, and a sort cannot be unwound that way.
template <class Acquire>
auto acquire_or_wait_for_exit(const Acquire& acquire) {
  try {
    return acquire();
  } catch (const abi::__forced_unwind&) {
    while (true) ::pause();
  }
}

std::string keyword_of(std::string_view flag) {
  std::string name(flag == "buffer-size" ? "memory" : flag);
  std::ranges::replace(name, '-', '_');
  return name;
}

void apply(cli::Command& command, const std::string& keyword,
           const Keywords::value_type::second_type& given) {
  const std::vector<const cli::Flag*> flags = cli::all_flags();
  const auto found = std::ranges::find(
      flags, keyword, [](const cli::Flag* flag) { return keyword_of(flag->name); });
  if (found == flags.end())
    throw py::type_error("there is no keyword '" + printable(keyword) + "'");
  const cli::Flag& flag = **found;
  if (std::holds_alternative<std::monostate>(given)) return;
  const auto* text = std::get_if<std::string>(&given);
  if (flag.needs_value() != (text != nullptr))
    throw py::type_error(keyword + (text != nullptr ? " is True or False"
                                                    : " needs a value other than True or False"));
  if (text == nullptr && !std::get<bool>(given)) return;
  const std::string value = text != nullptr ? *text : "";
  try {
    flag.apply(command, text == nullptr || flag.choices().empty()
                            ? value
                            : std::string(flag.choice_named(value)));
  } catch (const Error& failure) {
    cli::refuse(keyword + ": " + failure.what());
  }
}

}  // namespace

std::string spell_as_keyword(Setting setting, std::string_view value) {
  if (setting == Setting::kOutput)
    return "the output" + (value.empty() ? "" : ' ' + std::string(value));
  std::string text = cli::spell_as_flag(setting, value);
  if (text.empty()) return text;
  const std::size_t end = std::min(text.find(' '), text.size());
  const std::string name = keyword_of(text[1] == '-' ? std::string_view(text).substr(2, end - 2)
                                                     : cli::flag_lettered(text[1]).name);
  return end < text.size() ? name + "=\"" + text.substr(end + 1) + '"' : name;
}

void note_fork() {
  was_forked_in_job = was_forked_in_job || activities > 0;
  may_use_gpu = !has_had_jobs;
}

Activity::Activity() { ++activities; }
Activity::~Activity() { --activities; }

Job::Job(const Keywords& keywords, py::object progress, bool is_interruptible)
    : interruptible_thread_(is_interruptible ? std::this_thread::get_id() : std::thread::id()),
      progress_(progress.is_none() ? py::object() : std::move(progress)) {
  // That sort's threads may have held locks, which nothing here would release.
  if (was_forked_in_job)
    cli::refuse("this process was forked during a sort; start it by the method \"spawn\"");
  for (const auto& [keyword, value] : keywords) apply(command_, keyword, value);

  Options& options = command_.options;
  if (!may_use_gpu && options.backend() == BackendChoice::kGpu)
    cli::refuse("CUDA does not outlast a fork; start this process by the method \"spawn\"");
  if (!may_use_gpu) options.set_backend(BackendChoice::kCpu);
  for (const int device : command_.devices) options.add_device(device);
  options.set_speller(spell_as_keyword).set_cancel_flag(std::make_shared<std::atomic<bool>>());
  options.on_note([this](const std::string& note) {
    const std::lock_guard lock(mutex_);
    notes_.push_back(note);
  });
  if (progress_) options.on_progress([this](const Progress& now) { report(now); });
  has_had_jobs = true;
}

Job::GilRelease::~GilRelease() {
  acquire_or_wait_for_exit([&] { PyEval_RestoreThread(state_); });
}

std::vector<std::string> Job::take_notes() {
  const std::lock_guard lock(mutex_);
  return std::exchange(notes_, {});
}

void Job::report(const Progress& now) {
  constexpr std::chrono::milliseconds kInterval(100);
  const auto time = std::chrono::steady_clock::now();
  if (!progress_ || (time < next_report_ && now.phase == phase_ && now.bytes != now.total_bytes))
    return;
  next_report_ = time + kInterval;
  phase_ = now.phase;
  const auto gil =
      acquire_or_wait_for_exit([] { return std::make_unique<py::gil_scoped_acquire>(); });
  progress_(static_cast<int>(now.phase), now.bytes, now.total_bytes);
}

Job::Interruption::Interruption(const Job& job)
    : is_armed_(job.interruptible_thread_ == std::this_thread::get_id()),
      earlier_signals_(signals) {
  if (!is_armed_) return;
  outer_flag_ = flag_to_set.exchange(job.options().cancel_flag().get());
  if (outer_flag_ != nullptr) return;
  ::sigaction(SIGINT, nullptr, &pythons_action);
  struct sigaction action = pythons_action;
  action.sa_sigaction = on_interrupt;
  action.sa_flags |= SA_SIGINFO;
  const bool has_handler =
      pythons_action.sa_handler != SIG_IGN && pythons_action.sa_handler != SIG_DFL;
  ::sigaction(SIGINT, has_handler ? &action : &pythons_action, nullptr);
}

void Job::Interruption::raise_if_signalled() const {
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  if (!is_armed_ || signals == earlier_signals_) return;
  // Python code that feeds the sort has taken the signal, and its exception has become text.
  PyErr_SetNone(PyExc_KeyboardInterrupt);
  throw py::error_already_set();
}

Job::Interruption::~Interruption() {
  if (!is_armed_) return;
  if (outer_flag_ == nullptr) ::sigaction(SIGINT, &pythons_action, nullptr);
  flag_to_set = outer_flag_;
}

}  // namespace gpusort::python
