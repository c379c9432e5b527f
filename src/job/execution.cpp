#include "job/execution.hpp"

#include "base/notes.hpp"
#include "job/cpu_retry.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

Backend::Staging choose_staging(const Job& job, const Plan& plan) {
  const StagingChoice choice = job.options.staging();
  const bool is_harmless = job.workload.input_bytes.value_or(0) >= tuning::kMinWriteCombinedBytes;
  const bool is_wanted =
      choice == StagingChoice::kWriteCombined || (choice == StagingChoice::kAuto && is_harmless);
  return is_wanted && plan.on_gpu() && !job.options.verify() && !job.reads_pieces_back
             ? Backend::Staging::kUploadOnly
             : Backend::Staging::kReadable;
}

}  // namespace

std::unique_ptr<Execution> Execution::start(Job& job, const Setup& setup,
                                            const std::function<void(Plan&)>& review) {
  const u64 read_ahead = setup.reader != nullptr ? setup.reader->read_while_gpu_starts(job) : 0;
  std::unique_ptr<Execution> execution = retry_on_cpu(job.options, [&] {
    Plan plan = prepare(job, read_ahead);
    review(plan);
    return std::make_unique<Execution>(job, setup, std::move(plan));
  });
  setup.io.clock().end_phase("start");
  return execution;
}

Execution::Execution(const Job& job, const Setup& setup, Plan plan)
    : plan_(std::move(plan)),
      setup_(setup),
      resources_(plan_, setup.host_memory, setup.io.clock(), job.options.cancel_flag().get()),
      session_({job.schema, plan_, job.options.verify()}, resources_.backends(), resources_.pool(),
               setup.io, setup.host_memory, job.temp_dirs, progress_to(job.options),
               notes_to(job.options), setup.journal),
      pipeline_(session_, choose_staging(job, plan_), setup.origins) {}

void Execution::push(Lease piece, Verifier* verifier) {
  if (verifier != nullptr) verifier->see_input(piece.data());
  pipeline_.input().push(std::move(piece));
}

void Execution::push_all(const Progress& start, Verifier* verifier) {
  setup_.reader->land_with(std::bind_front(&RunFormer::land, &pipeline_.input()));
  read_all(*setup_.reader, pipeline_.ring(), start, session_.progress, [&](Lease piece) {
    for (const u64 anchor : setup_.reader->anchors()) pipeline_.input().mark_record(anchor);
    push(std::move(piece), verifier);
    return true;
  });
  if (verifier != nullptr) verifier->end_input();
}

u64 Execution::write_to(Sink& sink, Bytes header,
                        const std::function<void(OutputWriter&)>& after_batch) {
  const u64 total_bytes = header.size() + pipeline_.result_bytes();
  return write_all(
      {sink, *session_.outgoing, session_.pool, header, total_bytes, pipeline_.is_size_exact()},
      session_.progress, [&](OutputWriter& writer) {
        const Batch* batch = pipeline_.pull();
        if (batch == nullptr) return false;
        writer.append(*batch);
        after_batch(writer);
        return true;
      });
}

void Execution::report(Stats& stats) const {
  stats.io = setup_.io.name();
  resources_.report(stats);
  pipeline_.report(stats);
}

}  // namespace gpusort
