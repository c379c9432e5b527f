#include "job/identity.hpp"

#include <algorithm>
#include <filesystem>

#include "base/mention.hpp"
#include "base/notes.hpp"
#include "gpusort/error.hpp"
#include "gpusort/text.hpp"
#include "layout/layout_compiler.hpp"
#include "run/resume/file_stamp.hpp"

namespace gpusort {
namespace {

/// Release 0.1 did not compress outputs with these suffixes. A sort that does has kSuffixMark at
/// the end of its ordering, so that neither kind of sort adds to the output of the other.
constexpr std::string_view kLaterSuffixes[] = {".bgz", ".xz", ".bz2", ".lz4"};
constexpr const char* kSuffixMark = " by-suffix";

bool needs_suffix_mark(const FileRequest& request) {
  const auto is_suffix = [&](std::string_view suffix) { return request.output.ends_with(suffix); };
  return LayoutCompiler::compresses_by_name(request.layout) &&
         std::ranges::any_of(kLaterSuffixes, is_suffix);
}

bool began_uncompressed(const SortIdentity& found, const SortIdentity& wanted) {
  return found.ordering + kSuffixMark == wanted.ordering;
}

bool is_in_place(const FileRequest& request, u64 input) {
  std::error_code failure;
  return std::filesystem::equivalent(request.inputs[input], request.output, failure);
}

/// Describes how `wanted` differs from `found`, if it does. The caller appends how to start over.
std::optional<std::string> difference(const SortIdentity& found, const SortIdentity& wanted,
                                      const FileRequest& request,
                                      const std::vector<u64>& overwritten) {
  const std::string remedy = "; run the first command again, or ";
  if (found.ordering != wanted.ordering && !began_uncompressed(found, wanted))
    return "its sort has another format, ordering, compression or " + mention(Setting::kVerify) +
           remedy;
  if (found.output != wanted.output)
    return "its sort has the output " + printable(found.output) + remedy;
  if (found.inputs.size() != wanted.inputs.size())
    return "its sort has " + std::to_string(found.inputs.size()) + " inputs" + remedy;
  for (u64 i = 0; i < found.inputs.size(); ++i) {
    const bool is_same = std::ranges::binary_search(overwritten, i)
                             ? is_in_place(request, i)
                             : found.inputs[i] == wanted.inputs[i];
    if (!is_same) return printable(request.inputs[i]) + " has changed since the sort began; ";
  }
  return std::nullopt;
}

}  // namespace

SortIdentity identify(const FileRequest& request, Setting folder) {
  SortIdentity identity{.ordering = LayoutCompiler::spell(request.layout) +
                                    (request.options.verify() ? "verify" : "") +
                                    (needs_suffix_mark(request) ? kSuffixMark : ""),
                        .output = std::filesystem::path(request.output).lexically_normal()};
  for (const std::string& path : request.inputs) {
    const std::optional<struct stat> status = status_of(path);
    if (path == "-" || (status && !S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode))) {
      throw Error(ErrorCode::kInvalidArgument, (path == "-" ? "standard input" : printable(path)) +
                                                   ": a pipe cannot be read again, so " +
                                                   mention(folder) + " needs the names of files");
    }
    identity.inputs.push_back(stamp_of(path));
  }
  return identity;
}

Layout layout_as_begun(const SortIdentity& found, const SortIdentity& wanted,
                       const FileRequest& request) {
  if (!began_uncompressed(found, wanted)) return request.layout;
  give_note(request.options, printable(request.output) +
                                 " will not be compressed, because release 0.1 began this sort");
  return request.layout.output_compression(Compression::kNone);
}

std::vector<u64> inputs_in_place(const FileRequest& request) {
  std::vector<u64> numbers;
  for (u64 i = 0; i < request.inputs.size(); ++i) {
    if (is_in_place(request, i)) numbers.push_back(i);
  }
  return numbers;
}

std::optional<std::string> objection(const SortIdentity& found, const SortIdentity& wanted,
                                     const FileRequest& request, const Overwritten& overwritten,
                                     const std::string& way_to_start_over) {
  const std::optional<std::string> reason = difference(found, wanted, request, overwritten.inputs);
  if (!overwritten.copy_bytes || overwritten.inputs.empty())
    return reason ? std::optional(*reason + way_to_start_over) : std::nullopt;

  // The result may be the only complete copy of the data, so starting over could lose some.
  const std::string state = printable(found.output) + " may be half replaced by the result";
  if (reason) return state + "; run the first command again, with the other inputs as they were";
  const FileStamp& before = found.inputs.at(overwritten.inputs.front());
  const FileStamp& now = wanted.inputs.at(overwritten.inputs.front());
  if ((now.size == before.size && now.sample == before.sample) ||
      now.size == *overwritten.copy_bytes)
    return std::nullopt;
  return state +
         ", and has changed since; save what is new in it, give it the result's size with truncate "
         "-s " +
         std::to_string(*overwritten.copy_bytes) + ", and run this again";
}

}  // namespace gpusort
