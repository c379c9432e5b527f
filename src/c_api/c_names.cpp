// How messages name settings for a caller of the C API.
#include <cctype>

#include "c_api/c_boundary.hpp"

namespace gpusort {
namespace {

const char* c_name(Setting setting) {
  switch (setting) {
    case Setting::kMemory: return "GPUSORT_MEMORY";
    case Setting::kGpuMemory: return "GPUSORT_GPU_MEMORY";
    case Setting::kBackend: return "GPUSORT_BACKEND";
    case Setting::kDevices: return "GPUSORT_ADD_DEVICE";
    case Setting::kIo: return "GPUSORT_IO_ENGINE";
    case Setting::kTempDir: return "gpusort_options_add_temp_dir";
    case Setting::kResumeDir: return "gpusort_options_set_resume_dir";
    case Setting::kVerify: return "GPUSORT_VERIFY";
    case Setting::kOutput: return "the argument output";
    case Setting::kWorkDir: return "the argument work_dir";
    case Setting::kStep: return "the step";
    case Setting::kPart: return "part";
    case Setting::kFormat: return "a gpusort_format";
    case Setting::kRecordSize: return "the argument record_size";
    case Setting::kArrayType: return "a key's type";
    case Setting::kKey: return "gpusort_layout_add_key";
    case Setting::kLineKey: return "a key of lines";
    case Setting::kSeparator: return "GPUSORT_SEPARATOR";
    case Setting::kDecimalMark: return "GPUSORT_DECIMAL_MARK";
    case Setting::kHeaderBytes: return "GPUSORT_HEADER_BYTES";
    case Setting::kHeaderLines: return "GPUSORT_HEADER_LINES";
    case Setting::kHeaderPrefix: return "gpusort_layout_add_header_prefix";
    case Setting::kInputCompression: return "GPUSORT_INPUT_COMPRESSION";
    case Setting::kVerbatim: return "GPUSORT_VERBATIM";
    case Setting::kCount: return "GPUSORT_COUNT";
    case Setting::kLimit: return "GPUSORT_LIMIT";
    case Setting::kCompressionLevel: return "GPUSORT_COMPRESSION_LEVEL";
    case Setting::kQuote: return "GPUSORT_QUOTE";
    case Setting::kEscape: return "GPUSORT_ESCAPE";
    case Setting::kNull: return "gpusort_layout_add_null";
    case Setting::kDateFormat: return "gpusort_layout_set_date_format";
    case Setting::kList: return "gpusort_layout_set_list";
    case Setting::kPreset: return "gpusort_format";
    case Setting::kReverse: return "GPUSORT_REVERSE";
    case Setting::kUnique: return "GPUSORT_UNIQUE";
    case Setting::kGroupKeys: return "GPUSORT_GROUP_KEYS";
    case Setting::kPerGroup: return "GPUSORT_PER_GROUP";
    case Setting::kKeepLast: return "GPUSORT_KEEP_LAST";
    case Setting::kShuffle: return "GPUSORT_SHUFFLE";
    case Setting::kArgsort: return "GPUSORT_ARGSORT";
    case Setting::kSplitRows: return "GPUSORT_SPLIT_ROWS";
    case Setting::kSplitSize: return "GPUSORT_SPLIT_SIZE";
    case Setting::kSplitGroups: return "GPUSORT_SPLIT_GROUPS";
    case Setting::kRowGroupSize: return "GPUSORT_ROW_GROUP_SIZE";
    case Setting::kOutputCompression: return "GPUSORT_OUTPUT_COMPRESSION";
    case Setting::kNone: break;
  }
  return "";
}

std::string in_capitals(std::string_view word) {
  std::string result;
  for (const unsigned char letter : word) result += static_cast<char>(std::toupper(letter));
  return result;
}

}  // namespace

std::string spell_for_c(Setting setting, std::string_view value) {
  const std::string word(value);
  if (word.empty()) return c_name(setting);
  if (setting == Setting::kFormat) return "GPUSORT_FORMAT_" + in_capitals(word);
  if (setting == Setting::kQuote) return "GPUSORT_QUOTE = 0";
  if (setting == Setting::kStep) return "GPUSORT_STEP_" + in_capitals(word);
  if (setting == Setting::kPart || setting == Setting::kOutput)
    return spell_for_cpp(setting, value);
  if (setting == Setting::kLineKey) return "the key letter " + word;
  return c_name(setting) + (" = " + word);
}

}  // namespace gpusort
