// The entry points for sorting files. file_sort.cpp has the steps.
#include <algorithm>

#include "files/file_sort.hpp"
#include "files/resume.hpp"
#include "gpusort/files.hpp"
#include "io/output_file.hpp"
#include "job/cpu_retry.hpp"

namespace gpusort {
namespace {

Stats sort_once(const FileRequest& request) {
  if (request.options.resume_dir()) return sort_resumably(request);
  Journal keeps_nothing;
  return attempt_sort(request, keeps_nothing);
}

/// Whether a failed attempt can be repeated: all inputs and the output are files, not streams.
bool can_repeat(const FileRequest& request) {
  return output_folder(request.output) &&
         std::ranges::all_of(request.inputs, [](const std::string& path) {
           const std::optional<struct stat> status = status_of(path);
           return path != "-" && status && S_ISREG(status->st_mode);
         });
}

}  // namespace

Stats sort_files(const std::vector<std::string>& inputs, const std::string& output,
                 const Layout& layout, const Options& options) {
  FileRequest request{inputs, output, layout, options};
  return retry_on_cpu(
      request.options, [&] { return sort_once(request); }, [&] { return can_repeat(request); });
}

Forecast forecast_files(const std::vector<std::string>& inputs, const std::string& output,
                        const Layout& layout, const Options& options) {
  return forecast_sort({inputs, output, layout, options});
}

}  // namespace gpusort
