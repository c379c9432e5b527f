#include "api/identity.hpp"

#include <filesystem>

#include "api/layout_compiler.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"
#include "run/resume_folder.hpp"

namespace gpusort {

SortIdentity identify(const FileJob& job, const char* flag) {
  SortIdentity identity{
      .ordering = LayoutCompiler::spell(job.layout) + (job.options.verify() ? "verify" : ""),
      .output = std::filesystem::path(job.output).lexically_normal()};
  for (const std::string& path : job.inputs) {
    const std::optional<struct stat> status = status_of(path);
    if (path == "-" || (status && !S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode))) {
      throw Error(ErrorCode::kInvalidArgument, (path == "-" ? "standard input" : printable(path)) +
                                                   ": a pipe cannot be read again, so " + flag +
                                                   " needs the names of files");
    }
    identity.inputs.push_back(stamp_of(path));
  }
  return identity;
}

std::optional<std::string> difference(const SortIdentity& found, const SortIdentity& wanted,
                                      const FileJob& job, bool has_changed_output) {
  const std::string remedy = "; run the first command again, or ";
  if (found.ordering != wanted.ordering)
    return "its sort has another format, ordering, compression or --verify" + remedy;
  if (found.output != wanted.output)
    return "its sort has the output " + printable(found.output) + remedy;
  if (found.inputs.size() != wanted.inputs.size())
    return "its sort has " + std::to_string(found.inputs.size()) + " inputs" + remedy;
  for (std::size_t i = 0; i < found.inputs.size(); ++i) {
    std::error_code failure;
    if (found.inputs[i] != wanted.inputs[i] &&
        !(has_changed_output && std::filesystem::equivalent(job.inputs[i], job.output, failure))) {
      return printable(job.inputs[i]) + " has changed since the sort began; ";
    }
  }
  return std::nullopt;
}

std::string partial_output_name(const SortIdentity& identity) {
  return ".gpusort-partial-" + std::to_string(identity.token);
}

}  // namespace gpusort
