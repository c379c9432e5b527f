// The entry points for sorting files. file_sort.cpp has the steps.
#include "files/file_sort.hpp"
#include "files/resume.hpp"
#include "gpusort/files.hpp"
#include "input/input_paths.hpp"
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
  LayoutCompiler(layout).extras().check_use(Use::kSort, options.verify());
  const InputPaths paths(inputs, output, layout);
  FileRequest request{paths.get(), output, layout, options};
  return retry_on_cpu(
      request.options, [&] { return sort_once(request); }, [&] { return can_repeat(request); });
}

Forecast forecast_files(const std::vector<std::string>& inputs, const std::string& output,
                        const Layout& layout, const Options& options) {
  LayoutCompiler(layout).extras().check_use(Use::kSort, options.verify());
  const InputPaths paths(inputs, output, layout);
  return forecast_sort({paths.get(), output, layout, options});
}

}  // namespace gpusort
