// The entry points for sorting files. file_sort.cpp has the steps.
#include "files/file_sort.hpp"
#include "files/resume.hpp"
#include "gpusort/files.hpp"
#include "job/cpu_retry.hpp"

namespace gpusort {
namespace {

Stats sort_once(const FileRequest& request) {
  if (request.options.resume_dir()) return sort_resumably(request);
  Journal keeps_nothing;
  return attempt_sort(request, keeps_nothing);
}

}  // namespace

Stats sort_files(const std::vector<std::string>& inputs, const std::string& output,
                 const Layout& layout, const Options& options) {
  ListedRequest listed({inputs, output, layout, options}, Use::kSort);
  FileRequest& request = listed.get();
  return retry_on_cpu(
      request.options, [&] { return sort_once(request); }, [&] { return can_repeat(request); });
}

Forecast forecast_files(const std::vector<std::string>& inputs, const std::string& output,
                        const Layout& layout, const Options& options) {
  ListedRequest listed({inputs, output, layout, options}, Use::kSort);
  return forecast_sort(listed.get());
}

}  // namespace gpusort
