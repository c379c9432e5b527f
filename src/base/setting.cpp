#include "gpusort/setting.hpp"

namespace gpusort {
namespace {

const char* cpp_name(Setting setting) {
  switch (setting) {
    case Setting::kMemory: return "set_memory";
    case Setting::kGpuMemory: return "set_gpu_memory";
    case Setting::kBackend: return "set_backend";
    case Setting::kDevices: return "add_device";
    case Setting::kIo: return "set_io";
    case Setting::kTempDir: return "add_temp_dir";
    case Setting::kResumeDir: return "set_resume_dir";
    case Setting::kVerify: return "set_verify";
    case Setting::kOutput: return "the argument output";
    case Setting::kWorkDir: return "the argument work_dir";
    case Setting::kStep: return "the step";
    case Setting::kPart: return "Part";
    case Setting::kFormat: return "a Layout that is not automatic";
    case Setting::kRecordSize: return "Layout::fixed";
    case Setting::kArrayType: return "Layout::array";
    case Setting::kKey: return "Layout::by";
    case Setting::kLineKey: return "LineKey";
    case Setting::kSeparator: return "Layout::separator";
    case Setting::kDecimalMark: return "Layout::decimal_mark";
    case Setting::kHeaderBytes: return "Layout::header_bytes";
    case Setting::kHeaderLines: return "Layout::header_lines";
    case Setting::kHeaderPrefix: return "Layout::header_prefix";
    case Setting::kInputCompression: return "Layout::input_compression";
    case Setting::kVerbatim: return "Layout::verbatim";
    case Setting::kCount: return "Layout::count";
    case Setting::kLimit: return "Layout::limit";
    case Setting::kCompressionLevel: return "Layout::compression_level";
    case Setting::kQuote: return "Layout::quote";
    case Setting::kEscape: return "Layout::escape";
    case Setting::kNull: return "Layout::null";
    case Setting::kDateFormat: return "Layout::date_format";
    case Setting::kList: return "Layout::list";
    case Setting::kPreset: return "Layout::preset";
    case Setting::kReverse: return "Layout::reverse";
    case Setting::kUnique: return "Layout::unique";
    case Setting::kGroupKeys: return "Layout::group_keys";
    case Setting::kPerGroup: return "Layout::per_group";
    case Setting::kKeepLast: return "Layout::keep_last";
    case Setting::kShuffle: return "Layout::shuffle";
    case Setting::kArgsort: return "Layout::argsort";
    case Setting::kRowGroupSize: return "Layout::row_group_size";
    case Setting::kOutputCompression: return "Layout::output_compression";
    case Setting::kSplitRows: return "Layout::split_rows";
    case Setting::kSplitSize: return "Layout::split_size";
    case Setting::kSplitGroups: return "Layout::split_groups";
    case Setting::kNone: break;
  }
  return "";
}

}  // namespace

std::string spell_for_cpp(Setting setting, std::string_view value) {
  const std::string word(value);
  if (word.empty()) return cpp_name(setting);
  if (setting == Setting::kFormat) return "Layout::" + word + "()";
  if (setting == Setting::kQuote) return "Layout::quote(0)";
  if (setting == Setting::kStep) return word == "runs" ? "form_runs" : "merge_slice";
  if (setting == Setting::kPart) return "for part " + word;
  if (setting == Setting::kOutput) return "as the output a " + word;
  if (setting == Setting::kLineKey) return "the LineKey letter " + word;
  return cpp_name(setting) + ('(' + word + ')');
}

}  // namespace gpusort
