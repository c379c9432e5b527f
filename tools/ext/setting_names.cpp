#include "setting_names.hpp"

namespace gpusort::cli {
namespace {

const char* flag_for(Setting setting) {
  switch (setting) {
    case Setting::kMemory: return "-S";
    case Setting::kGpuMemory: return "--gpu-memory";
    case Setting::kBackend: return "--backend";
    case Setting::kDevices: return "--devices";
    case Setting::kIo: return "--io";
    case Setting::kTempDir: return "-T";
    case Setting::kResumeDir: return "--resume";
    case Setting::kVerify: return "--verify";
    case Setting::kOutput: return "-o";
    case Setting::kWorkDir: return "--work";
    case Setting::kStep: return "--step";
    case Setting::kPart: return "--part";
    case Setting::kFormat: return "--format";
    case Setting::kRecordSize: return "--record-size";
    case Setting::kArrayType: return "--type";
    case Setting::kKey: return "--by";
    case Setting::kLineKey: return "-k";
    case Setting::kSeparator: return "-t";
    case Setting::kDecimalMark: return "--decimal";
    case Setting::kHeaderBytes: return "--header-bytes";
    case Setting::kHeaderLines: return "--header";
    case Setting::kHeaderPrefix: return "--header-prefix";
    case Setting::kInputCompression: return "--input-compression";
    case Setting::kVerbatim: return "--verbatim";
    case Setting::kCount: return "--count";
    case Setting::kLimit: return "--limit";
    case Setting::kCompressionLevel: return "--compression-level";
    case Setting::kQuote: return "--quote";
    case Setting::kEscape: return "--escape";
    case Setting::kNull: return "--null";
    case Setting::kDateFormat: return "--date-format";
    case Setting::kList: return "--list";
    case Setting::kPreset: return "--preset";
    case Setting::kReverse: return "-r";
    case Setting::kUnique: return "-u";
    case Setting::kGroupKeys: return "--group-keys";
    case Setting::kPerGroup: return "--per-group";
    case Setting::kKeepLast: return "--keep last";
    case Setting::kShuffle: return "--shuffle";
    case Setting::kArgsort: return "--argsort";
    case Setting::kRowGroupSize: return "--row-group-size";
    case Setting::kOutputCompression: return "--output-compression";
    case Setting::kSplitRows: return "--split-rows";
    case Setting::kSplitSize: return "--split-size";
    case Setting::kSplitGroups: return "--split-groups";
    case Setting::kNone: break;
  }
  return "";
}

}  // namespace

std::string spell_as_flag(Setting setting, std::string_view value) {
  const std::string word(value);
  if (word.empty()) return flag_for(setting);
  if (setting == Setting::kLineKey) return '-' + word;
  if (setting == Setting::kFormat && word == "csv") return "--csv";
  if (setting == Setting::kHeaderLines && word == "0") return "--no-header";
  return flag_for(setting) + (' ' + word);
}

}  // namespace gpusort::cli
