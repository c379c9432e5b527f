#include "base/notes.hpp"
#include "gpusort/files.hpp"
#include "input/source_reader.hpp"
#include "job/budget.hpp"
#include "job/cpu_retry.hpp"
#include "job/job.hpp"
#include "job/loops.hpp"
#include "pipeline/record_scan.hpp"
#include "pipeline/resources.hpp"
#include "plan/scan_plan.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

std::string spell_values(const std::vector<std::string>& values) {
  std::string text;
  for (const std::string& value : values) text += (&value == values.data() ? "" : ", ") + value;
  return text;
}

/// One attempt of `check_file`.
class FileCheck {
 public:
  FileCheck(const std::vector<std::string>& paths, const Layout& layout, const Options& options)
      : options_(options),
        budget_(host_budget(options)),
        source_(paths, "-", layout, options, budget_),
        job_(reading_job(Options(options).set_verify(false), source_, budget_, {})),
        io_(options.io(), budget_.threads, clock_) {
    if (source_.schema().groups.counts && source_.schema().format_id == Layout::Format::kCsv)
      throw_invalid_argument("the counts of CSV are a column like any other; check it without " +
                             mention(Setting::kCount));
    set_passing_workload(job_, source_, tuning::kCheckEffort);
  }

  std::optional<Disorder> run() {
    if (wants_gpu(job_) && job_.options.backend() == BackendChoice::kAuto) {
      if (std::optional<Disorder> early = check_head()) return early;
    }
    const Plan plan = plan_scan(begin_plan(backend_budget(job_), job_.workload));
    Resources resources(plan, memory_, clock_);
    Backend& backend = *resources.backends().front();
    BufferRing ring(backend.make_staging(plan.ring_bytes, Backend::Staging::kReadable),
                    plan.piece_bytes);
    RecordScan scan(backend, {source_.schema(), plan});
    SourceReader reader(source_, io_, budget_.run_size);
    const Progress start{Progress::Phase::kReading, 0, source_.progress_total()};
    read_all(reader, ring, start, progress_to(options_), [&](Lease piece) {
      scan.push(piece.data());
      return scan.wants_more() && !has_reached_limit(scan);
    });
    scan.flush();
    if (!scan.fault() && !has_reached_limit(scan) && scan.is_within_record())
      throw_unfinished_record(source_.schema(), place_of_fault(scan));
    if (!scan.fault() && scan.totals().records > 0)
      note_absent_paths(source_.schema(), scan.totals().found_parts, notes_to(options_));
    return verdict(scan, plan);
  }

 private:
  /// An input that is not sorted mostly shows that at once, long before CUDA would have started.
  std::optional<Disorder> check_head() {
    const Plan plan = plan_scan(begin_plan(working_budget(job_), job_.workload));
    Resources resources(plan, memory_, clock_);
    RecordScan scan(*resources.backends().front(), {source_.schema(), plan});
    scan.push(source_.head());
    scan.flush();
    return verdict(scan, plan);
  }

  [[nodiscard]] bool has_reached_limit(const RecordScan& scan) const {
    return scan.totals().records >= source_.schema().limit;
  }

  [[nodiscard]] u64 faulty_row(const RecordScan& scan) const {
    return source_.entry(0).lines + scan.totals().rows + 1;
  }

  [[nodiscard]] std::string place_of_fault(const RecordScan& scan) {
    return row_place(source_.schema(), source_.enter(0).name(), faulty_row(scan));
  }

  std::optional<Disorder> verdict(const RecordScan& scan, const Plan& plan) {
    if (!scan.fault() || has_reached_limit(scan)) return std::nullopt;
    const Schema& schema = source_.schema();
    if (scan.fault() == RecordScan::Fault::kTooLong) {
      if (scan.long_record().has_unclosed_quote())
        throw_unfinished_record(schema, place_of_fault(scan));
      throw_record_too_long(plan.budget, scan.totals().rows + 1, scan.long_record().bytes());
    }
    const Bytes record = scan.faulty_record();
    if (scan.fault() == RecordScan::Fault::kBadValue)
      throw_bad_value(schema, {record.data(), static_cast<u32>(record.size())},
                      place_of_fault(scan));
    Disorder found{faulty_row(scan), source_.header_bytes() + scan.totals().bytes};
    if (source_.tables() != nullptr) {
      found.line = spell_values(source_.tables()->key_values(record));
    } else if (!schema.format.is_fixed()) {
      found.line.emplace(as_text(record));
    }
    return found;
  }

  const Options& options_;
  StageClock clock_;
  const Budget budget_;
  Source source_;
  Job job_;
  Io io_;
  MemoryMeter memory_;
};

}  // namespace

std::optional<Disorder> check_file(const std::string& input, const Layout& layout,
                                   const Options& options) {
  LayoutCompiler(layout).extras().check_use(Use::kCheck, /*verifies=*/false);
  check_path(input);
  const std::vector paths = {input};
  Options chosen = options;
  return retry_on_cpu(chosen, [&] { return FileCheck(paths, layout, chosen).run(); });
}

}  // namespace gpusort
