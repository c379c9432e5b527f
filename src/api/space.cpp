#include "api/space.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <map>

#include "base/machine.hpp"
#include "codec/block_codec.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"
#include "plan/tuning.hpp"

namespace gpusort {
namespace {

/// Below this size a sort ends within its first second anyway, and is not held up by checks.
constexpr u64 kMinCheckedBytes = kMiB;

u64 free_for(const File& file) {
  return std::min(file.free_bytes(), file.in_memory() ? available_memory() : kUnlimited);
}

u64 file_size_limit() {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : kUnlimited;
}

u64 checked_bytes(const Source& source, const Options& options) {
  const u64 bytes = source.record_bytes().value_or(options.input_size().value_or(0));
  return bytes < kMinCheckedBytes ? 0 : bytes;
}

}  // namespace

SpaceCheck::SpaceCheck(Source& source, const Workload& workload, OutputFile& output,
                       const std::string& output_path, const std::vector<std::string>& temp_dirs,
                       const Options& options, bool is_resumed)
    : workload_(workload),
      output_(output),
      output_path_(output_path),
      temp_dirs_(temp_dirs),
      options_(options),
      bytes_(is_resumed ? 0 : checked_bytes(source, options)),
      output_bytes_(source.schema().limit < workload.sample.scaled_to(bytes_).records
                        ? source.schema().limit * (workload.sample.bytes / workload.sample.records)
                        : bytes_),
      keeps_all_(source.schema().keeps_all_records()),
      output_is_raw_(source.layout().output_compression(output_path) == Compression::kNone &&
                     !source.utf16()) {
  if (bytes_ == 0) return;
  const Bytes head = source.head();
  sample_.assign(head.begin(), head.end());
}

void SpaceCheck::fall_short(const std::string& place, u64 free, u64 needed, bool is_certain,
                            const char* remedy) const {
  const std::string fact = printable(place) + " has " + format_size(free) + " free and this sort ";
  if (is_certain && workload_.size_is_certain && keeps_all_) {
    throw Error(ErrorCode::kNoSpace, fact + "needs " + format_size(needed) + " there; " + remedy);
  }
  options_.note_callback()(fact + "may need up to " + format_size(needed) + " there");
}

void SpaceCheck::check_output() const {
  if (bytes_ == 0 || output_.is_stream()) return;
  if (bytes_ > file_size_limit() && output_is_raw_ && keeps_all_ && workload_.size_is_certain)
    output_.file().fail(EFBIG, "write");
  const u64 free = free_for(output_.file());
  const u64 needed = output_bytes_ + output_.space_to_copy(output_bytes_);
  if (free >= needed) return;
  fall_short(output_folder(output_path_).value_or(output_path_), free, needed, output_is_raw_,
             "free some space, or choose another output with -o");
}

void SpaceCheck::leave_room_for_files(Budget& budget) const {
  if (bytes_ == 0 || options_.memory()) return;
  const bool output_in_memory = !output_.is_stream() && output_.file().in_memory();
  if (!output_in_memory && std::ranges::none_of(temp_dirs_, is_in_memory)) return;
  const u64 available = available_memory();
  const u64 left = (available - std::min(available, bytes_)) / 2;
  budget.host_bytes = std::min(budget.host_bytes, std::max(left, kMinBudget));
  budget.threads = usable_threads(budget.host_bytes, budget.threads);
}

void SpaceCheck::check_spill(Plan& plan) const {
  const u64 spilled = bytes_ - std::min(bytes_, plan.tier_bytes);
  if (plan.expects_one_batch() || bytes_ <= plan.batch_bytes || spilled == 0 || workload_.has_limit)
    return;

  // Runs are striped evenly, so each file system takes a share for each of its folders.
  std::map<dev_t, u64> shares;
  for (const std::string& folder : temp_dirs_) {
    const File probe = File::create_temporary(folder);
    const u64 needed = shares[probe.status().st_dev] += spilled / temp_dirs_.size();
    const u64 free = free_for(probe);
    // Runs give their space to the output a little late.
    const u64 with_output = output_bytes_ + needed / 8;
    if (free >= std::max(needed, output_bytes_) && free < with_output && !output_.is_stream() &&
        output_.file().status().st_dev == probe.status().st_dev) {
      return fall_short(folder, free, with_output, /*is_certain=*/false, "");
    }
    if (free >= needed) continue;
    const bool may_compress =
        plan.budget.compression != SpillCompression::kNone &&
        may_shrink_to(static_cast<double>(free) / static_cast<double>(needed));
    fall_short(folder, free, needed, !may_compress,
               options_.resume_dir() ? "choose another folder for --resume"
                                     : "choose another folder with -T");
    if (may_compress) plan.budget.compression = SpillCompression::kZstd;
    return;
  }
}

bool SpaceCheck::may_shrink_to(double share) const {
  // Even random records shrink once they are sorted, as neighbours share a few bytes of their keys.
  const double shared = 4 * static_cast<double>(workload_.sample.records) /
                        static_cast<double>(workload_.sample.bytes);
  std::vector<u8> room(sample_.size() / 10 * 9);
  return share >= 1 - shared ||
         BlockCodec().compress(sample_, room, {.level = tuning::kSpillZstdLevel}).has_value();
}

}  // namespace gpusort
