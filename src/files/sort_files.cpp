#include <algorithm>

#include "files/file_sort.hpp"
#include "files/resume.hpp"
#include "gpusort/files.hpp"

namespace gpusort {
namespace {

Stats attempt(const FileJob& job) {
  return job.options.resume_dir() ? sort_resumably(job) : FileSort(job, nullptr).run();
}

/// Whether a failed attempt has used up no input and shown no output.
bool can_repeat(const FileJob& job) {
  return output_folder(job.output) && std::ranges::all_of(job.inputs, [](const std::string& path) {
           const std::optional<struct stat> status = status_of(path);
           return path != "-" && status && S_ISREG(status->st_mode);
         });
}

}  // namespace

Stats sort_files(const std::vector<std::string>& inputs, const std::string& output,
                 const Layout& layout, const Options& options) {
  FileJob job{inputs, output, layout, options};
  try {
    return attempt(job);
  } catch (const Error& failure) {
    if (failure.code() != ErrorCode::kGpu || !can_repeat(job) ||
        !gives_way_to_cpu(options, failure))
      throw;
  }
  job.options.set_backend(BackendChoice::kCpu);
  return attempt(job);
}

}  // namespace gpusort
