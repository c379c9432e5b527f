#include "faults/trial.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <map>
#include <sstream>

#include "codec/codec.hpp"

namespace gpusort::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTmpfs = "/dev/shm";

// The folders are apart, so that a sync of one does nothing for the others.
constexpr const char* kInput = "files/in";
constexpr const char* kOutput = "files/out";
constexpr const char* kTemp = "temp";
constexpr const char* kResume = "state/resume";
constexpr const char* kLink = "files/link";
constexpr const char* kRescueSuffix = ".gpusort-result";
constexpr fs::perms kMode{0640};

/// While it lives, a hang or an abort says which case it was.
class Watchdog {
 public:
  explicit Watchdog(u64 number) {
    constexpr unsigned kPatienceSeconds = 60;
    last_words = "the sort hung or aborted at fault " + std::to_string(number) + '\n';
    for (const int signal : {SIGALRM, SIGABRT}) std::signal(signal, give_up);
    ::alarm(kPatienceSeconds);
  }
  ~Watchdog() { ::alarm(0); }

 private:
  static void give_up(int /*signal*/) {
    std::fputs(last_words.c_str(), stderr);
    std::_Exit(1);
  }

  static inline std::string last_words;
};

Stats run_steps(const ClusterSort& sort, const Options& options) {
  for (const u64 part : {1, 0}) sort.form_runs({part, 2}, options);
  for (const u64 part : {1, 0}) sort.merge_slice({part, 2}, options);
  return sort.finish(options);
}

/// An attempt that fails or dies may leave its lock file to the next.
bool is_lock(const fs::path& path) { return path.filename().string().starts_with("gpusort.lock-"); }

std::string with_count(u64 count, const std::string& line) {
  const std::string digits = std::to_string(count);
  return std::string(7 - digits.size(), ' ') + digits + ' ' + line;
}

}  // namespace

const Trial::Data& Trial::data_for(const Scenario& scenario) {
  static std::map<std::pair<bool, bool>, Data> made;
  Data& data = made[{scenario.is_large, scenario.in_place}];
  if (!data.input.empty()) return data;
  Random random(1);
  std::map<std::string, u64> counts;
  std::string line;
  for (u64 i = 0; i < (scenario.is_large ? 1200 : 18); ++i) {
    if (i % 7 != 6) line = random.text(scenario.is_large ? 2000 : 20, "abcdefgh") + '\n';
    data.input += line;
    ++counts[line];
  }
  for (const auto& [text, count] : counts) {
    data.sorted +=
        scenario.in_place ? with_count(count, text) : join(std::vector<std::string>(count, text));
  }
  return data;
}

Trial::Trial(const Scenario& scenario)
    : scenario_(scenario),
      data_(data_for(scenario)),
      scratch_(scenario.on_tmpfs && is_in_memory(kTmpfs) ? kTmpfs : ::testing::TempDir()) {
  fs::create_directory(scratch_.path("files"));
  if (!scenario.resumes) fs::create_directory(scratch_.path(kTemp));
  write_inputs();
  if (!scenario.in_place) scratch_.write(kOutput, old_output());
  fs::permissions(scratch_.path(output_name()), kMode);
  if (scenario.is_linked) fs::create_hard_link(scratch_.path(output_name()), scratch_.path(kLink));
}

void Trial::write_inputs() {
  if (scenario_.call != Scenario::Call::kMergeFiles) {
    inputs_ = {scratch_.write(kInput, data_.input)};
    if (scenario_.codec == Compression::kNone) return;
    // A merge of one input copies it.
    merge_files(inputs_, inputs_[0], Layout::lines().output_compression(scenario_.codec),
                Options().set_sync(false));
    return;
  }
  constexpr u64 kInputs = 3;
  std::vector<std::string> shares(kInputs);
  std::istringstream sorted(data_.sorted);
  u64 number = 0;
  for (std::string line; std::getline(sorted, line);) shares[number++ % kInputs] += line + '\n';
  scratch_.write(kInput, data_.input);
  for (const std::string& share : shares)
    inputs_.push_back(scratch_.write(kInput + std::to_string(inputs_.size()), share));
}

std::string Trial::content_of(const std::string& name) const {
  std::string stored = scratch_.read(name);
  if (codec_with_magic(as_bytes(stored)) == nullptr) return stored;
  const Scratch own(scratch_.folder());
  merge_files({scratch_.path(name)}, own.path("plain"), Layout::lines(), Options().set_sync(false));
  return own.read("plain");
}

Stats Trial::call(const Options& options, const std::function<Injection()>& inject) const {
  if (scenario_.call == Scenario::Call::kSorter) return push_and_pull(options, inject);
  const std::string output = scratch_.path(output_name());
  const Layout layout =
      Layout::lines().count(scenario_.in_place).output_compression(scenario_.codec);
  const ClusterSort steps(inputs_, output, layout, scratch_.path(kResume));
  const Injection injection = inject();
  if (scenario_.in_steps()) return run_steps(steps, options);
  return (scenario_.call == Scenario::Call::kMergeFiles ? merge_files : sort_files)(
      inputs_, output, layout, options);
}

Stats Trial::push_and_pull(const Options& options, const std::function<Injection()>& inject) const {
  const Layout layout = Layout::lines();
  std::string pulled;
  pulled.reserve(2 * data_.input.size());
  Stats stats;
  {
    const Injection injection = inject();
    Sorter sorter(layout, options);
    sorter.push(data_.input);
    sorter.finish();
    while (const std::optional<SortedBatch> batch = sorter.pull())
      pulled.append(reinterpret_cast<const char*>(batch->bytes().data()), batch->bytes().size());
    stats = sorter.stats();
  }
  scratch_.write(kOutput, pulled);
  return stats;
}

std::string Trial::output_name() const { return scenario_.in_place ? kInput : kOutput; }

const std::string& Trial::old_output() const {
  static const std::string kOld = "the old output\n";
  return scenario_.in_place ? data_.input : kOld;
}

Options Trial::options() const {
  Options options;
  options.set_io(scenario_.io).set_memory(64 * kMiB).set_threads(2).set_verify(scenario_.verifies);
  options.set_run_size(scenario_.is_large ? kMiB : 128).set_run_memory(0);
  options.set_spill_compression(SpillCompression::kNone);
  for (int device = 0; scenario_.has_workers && device < 3; ++device) options.add_device(device);
  return scenario_.resumes ? options.set_resume_dir(scratch_.path(kResume))
                           : options.add_temp_dir(scratch_.path(kTemp));
}

Outcome Trial::sort(Fault fault, u64 number, std::optional<BackendChoice> backend) {
  Outcome outcome;
  const Options chosen = options()
                             .set_backend(backend.value_or(
                                 scenario_.has_workers ? BackendChoice::kGpu : BackendChoice::kCpu))
                             .on_note([&](const std::string& note) {
                               const Exemption exemption;
                               outcome.notes += note + '\n';
                             });
  try {
    const Watchdog watchdog(number);
    outcome.stats = call(chosen, [&] { return Injection(fault, number); });
  } catch (const Error& error) {
    outcome.error = error.code();
    outcome.message = error.what();
    EXPECT_NE(error.code(), ErrorCode::kInternal) << outcome.message;
    EXPECT_TRUE(!outcome.message.empty() && outcome.message.find('\n') == std::string::npos);
  } catch (const std::bad_alloc&) {
    outcome.error = ErrorCode::kOutOfMemory;
  } catch (const std::exception& other) {
    outcome.error = ErrorCode::kInternal;
    ADD_FAILURE() << "not an Error: " << other.what();
  }
  outcome.was_struck = operations_seen() > number;
  return outcome;
}

void Trial::crash(u64 number, Disk::Loss loss) {
  if (!disk_) disk_ = std::make_unique<Disk>(scratch_.folder());
  const Outcome outcome = sort(Fault::kStop, number);
  EXPECT_FALSE(outcome.has_note("starting over")) << outcome.notes;
  disk_->crash(loss);
  is_replaced_ = !outcome.was_struck || content_of(output_name()) != old_output();
  if (outcome.was_struck && expect_rescue()) return;
  expect_output(is_replaced_ ? data_.sorted : old_output());
}

void Trial::expect_sound(const Outcome& outcome) {
  SCOPED_TRACE(outcome.message);
  if (expect_rescue()) {
    const std::string& said = outcome.error ? outcome.message : outcome.notes;
    EXPECT_TRUE(is_replaced_ || said.find(kRescueSuffix) != std::string::npos);
    if (!outcome.error) expect_output(data_.sorted);
    if (outcome.error && scenario_.goes_on()) expect_resumes();
    return;
  }
  expect_output(outcome.error && !is_replaced_ ? old_output() : data_.sorted);
  if (scenario_.goes_on()) return expect_resumes();
  EXPECT_EQ(stray_files(), std::vector<std::string>());
}

void Trial::expect_resumes() {
  if (!is_finished()) {
    const Outcome outcome = sort();
    EXPECT_FALSE(outcome.error) << outcome.message;
    EXPECT_FALSE(outcome.has_note("starting over")) << outcome.notes;
  }
  expect_output(data_.sorted);
  EXPECT_EQ(stray_files(), std::vector<std::string>());
}

bool Trial::is_finished() const {
  const fs::path folder = scratch_.path(kResume);
  return fs::exists(folder) && std::ranges::all_of(fs::directory_iterator(folder), is_lock) &&
         content_of(output_name()) == data_.sorted;
}

bool Trial::expect_rescue() const {
  const std::string name = output_name() + kRescueSuffix;
  if (!fs::exists(scratch_.path(name))) return false;
  EXPECT_TRUE(same_bytes(content_of(name), data_.sorted));
  return true;
}

void Trial::expect_output(const std::string& bytes) const {
  EXPECT_TRUE(same_bytes(content_of(output_name()), bytes));
  EXPECT_EQ(fs::status(scratch_.path(output_name())).permissions(), kMode);
  EXPECT_TRUE(scenario_.in_place || content_of(kInput) == data_.input);
}

std::vector<std::string> Trial::stray_files() const {
  std::vector<std::string> paths;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(scratch_.folder())) {
    const std::string path = entry.path();
    // Steps leave two receipts and, if they are stopped just before the rename, a hidden link.
    const std::string name = entry.path().filename();
    if (scenario_.in_steps() &&
        (name == "sort" || name == "finished" || (disk_ && name.starts_with(".gpusort-"))))
      continue;
    const bool is_own = path.starts_with(scratch_.path(kInput)) && !path.ends_with(kRescueSuffix);
    if (!entry.is_directory() && !is_own && !is_lock(path) && path != scratch_.path(kOutput) &&
        path != scratch_.path(kLink))
      paths.push_back(path);
  }
  return paths;
}

}  // namespace gpusort::test
