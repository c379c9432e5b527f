#include "api/destination.hpp"

#include <algorithm>

namespace gpusort {
namespace {

std::unique_ptr<Sink> make_sink(OutputFile& output, const Budget& budget, Io& io) {
  if (output.is_stream()) return make_stream_sink(output.file(), io.clock());
  if (output.file().in_memory() && io.choice() != IoChoice::kUring) {
    const HugePagePlan pages = plan_huge_pages(budget);
    return make_mapped_sink(output.file(), io.clock(), {pages.threads, pages.step_bytes});
  }
  return make_direct_sink(output.file(), io);
}

}  // namespace

Destination::Destination(const std::string& path, const std::string& temp_dir, const Source& source,
                         const Options& options, const Budget& budget, Io& io)
    : source_(source),
      sync_(options.sync()),
      clock_(io.clock()),
      file_(path, temp_dir),
      sink_(make_sink(file_, budget, io)) {
  if (!options.verify()) return;
  verifier_ = std::make_unique<Verifier>(source.schema(), source.header().bytes.size());
  sink_ = verifier_->watch(std::move(sink_));
}

bool Destination::shares_space_with(const std::vector<std::string>& folders) {
  const dev_t device = file_.file().status().st_dev;
  return std::ranges::any_of(folders, [&](const std::string& folder) {
    const std::optional<struct stat> status = status_of(folder);
    return status && status->st_dev == device;
  });
}

void Destination::reserve() {
  if (!source_.schema().keeps_all_records()) return;
  sink_->reserve(source_.header().bytes.size() + source_.record_bytes().value_or(0));
}

void Destination::commit(u64 dropped_hash) {
  if (verifier_) verifier_->conclude(dropped_hash);
  const auto busy = clock_.busy(Stage::kWrite);
  file_.commit(sync_);
}

}  // namespace gpusort
