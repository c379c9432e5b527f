#include "job.hpp"

#include <pybind11/stl.h>

#include <algorithm>
#include <csignal>

#include "ext/flags.hpp"
#include "ext/setting_names.hpp"

namespace gpusort::python {
namespace {

std::atomic<int> jobs = 0;
bool has_had_jobs = false;
bool may_use_gpu = true;
bool was_forked_in_job = false;

std::atomic<std::atomic<bool>*> flag_to_set = nullptr;
struct sigaction pythons_action;

/// Other libraries, such as Polars, put handlers of either kind in front of Python's.
void on_interrupt(int number, siginfo_t* details, void* context) {
  if (std::atomic<bool>* flag = flag_to_set) *flag = true;
  (pythons_action.sa_flags & SA_SIGINFO) != 0
      ? pythons_action.sa_sigaction(number, details, context)
      : pythons_action.sa_handler(number);
}

std::string keyword_of(std::string_view flag) {
  std::string name(flag == "buffer-size" ? "memory" : flag);
  std::ranges::replace(name, '-', '_');
  return name;
}

void apply(cli::Command& command, const std::string& keyword, const std::string& value) {
  const std::vector<const cli::Flag*> flags = cli::all_flags();
  const auto found = std::ranges::find(
      flags, keyword, [](const cli::Flag* flag) { return keyword_of(flag->name); });
  if (found == flags.end())
    throw py::type_error("there is no keyword '" + printable(keyword) + "'");
  const cli::Flag& flag = **found;
  if (flag.needs_value() ? value == "True" && flag.value != "TEXT" && flag.value != "KEY"
                         : value != "True")
    throw py::type_error(keyword + (flag.needs_value() ? " needs a value" : " is True or False"));
  try {
    flag.apply(command, !flag.needs_value()      ? ""
                        : flag.choices().empty() ? value
                                                 : std::string(flag.choice_named(value)));
  } catch (const Error& failure) {
    cli::refuse(keyword + ": " + failure.what());
  }
}

}  // namespace

std::string spell_as_keyword(Setting setting, std::string_view value) {
  if (setting == Setting::kOutput)
    return "the output" + (value.empty() ? "" : ' ' + std::string(value));
  const std::string text = cli::spell_as_flag(setting, value);
  if (text.empty()) return text;
  const std::size_t end = std::min(text.find(' '), text.size());
  const std::string name = keyword_of(text[1] == '-' ? std::string_view(text).substr(2, end - 2)
                                                     : cli::flag_lettered(text[1]).name);
  return end < text.size() ? name + "=\"" + text.substr(end + 1) + '"' : name;
}

void note_fork() {
  was_forked_in_job = was_forked_in_job || jobs > 0;
  may_use_gpu = !has_had_jobs;
}

Job::Job(const std::vector<std::pair<std::string, std::string>>& flags, py::object progress,
         bool is_interruptible)
    : interruptible_thread_(is_interruptible ? std::this_thread::get_id() : std::thread::id()),
      progress_(std::move(progress)) {
  // That sort's threads may have held locks, which nothing here would release.
  if (was_forked_in_job)
    cli::refuse("this process was forked during a sort; start it by the method \"spawn\"");
  for (const auto& [keyword, value] : flags) apply(command_, keyword, value);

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
  if (!progress_.is_none()) options.on_progress([this](const Progress& now) { report(now); });
  has_had_jobs = true;
  ++jobs;
}

Job::~Job() {
  --jobs;
  // A reader of an Arrow stream may release that on a thread of its own, or after Python has ended.
  if (progress_.is_none() || Py_IsInitialized() == 0) {
    progress_.release();
    return;
  }
  const PyGILState_STATE state = PyGILState_Ensure();
  Py_DECREF(progress_.release().ptr());
  PyGILState_Release(state);
}

std::vector<std::string> Job::take_notes() {
  const std::lock_guard lock(mutex_);
  return std::exchange(notes_, {});
}

void Job::report(const Progress& now) {
  constexpr std::chrono::milliseconds kInterval(100);
  const auto time = std::chrono::steady_clock::now();
  if (time < next_report_ && now.phase == phase_ && now.bytes != now.total_bytes) return;
  next_report_ = time + kInterval;
  phase_ = now.phase;
  const py::gil_scoped_acquire acquire;
  progress_(static_cast<int>(now.phase), now.bytes, now.total_bytes);
}

Job::Interruption::Interruption(const Job& job)
    : is_armed_(job.interruptible_thread_ == std::this_thread::get_id()) {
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

Job::Interruption::~Interruption() {
  if (!is_armed_) return;
  if (outer_flag_ == nullptr) ::sigaction(SIGINT, &pythons_action, nullptr);
  flag_to_set = outer_flag_;
}

}  // namespace gpusort::python
