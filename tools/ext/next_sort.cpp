#include "next_sort.hpp"

#include <langinfo.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <clocale>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <string_view>

#include "line_layout.hpp"

namespace gpusort::cli {
namespace {

/// The entries of PATH that were tried already. The next sort may be another copy of this program.
constexpr const char* kTriedVariable = "GPUSORT_SORTS_TRIED";

/// The environment's locale, beside the C locale in which this process runs. As for GNU sort, it is
/// the C locale too if any part of it is not installed.
class Locale {
 public:
  Locale() = default;
  Locale(const Locale&) = delete;
  Locale& operator=(const Locale&) = delete;
  ~Locale() {
    if (is_installed()) ::freelocale(locale_);
  }

  [[nodiscard]] bool is_installed() const { return locale_ != nullptr; }

  /// Without rules, strcoll is strcmp. The result is a 32-bit number in place of a pointer.
  [[nodiscard]] bool collates() const {
    const char* rules = ::nl_langinfo_l(_NL_COLLATE_NRULES, locale_);
    return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(rules)) != 0;
  }

  [[nodiscard]] bool changes_order(const LineKey& key) const {
    switch (key.order) {
      case LineKey::Order::kNumeric:
      case LineKey::Order::kHumanNumeric:  // GNU sort ignores a separator of more than one byte.
        return differs(RADIXCHAR) || text(THOUSEP).size() == 1;
      case LineKey::Order::kGeneralNumeric: return differs(RADIXCHAR);
      case LineKey::Order::kMonth:
        for (nl_item month = ABMON_1; month <= ABMON_12; ++month) {
          if (differs(month)) return true;
        }
        return false;
      case LineKey::Order::kVersion: return false;
      case LineKey::Order::kText:
      case LineKey::Order::kRandom: break;
    }
    return collates();
  }

  /// Whether the key takes some byte for a blank, a letter or a capital in only one of the two.
  [[nodiscard]] bool changes_bytes(const LineKey& key) const {
    for (int byte = 0; byte < 256; ++byte) {
      if (changes_byte(key, byte)) return true;
    }
    return false;
  }

 private:
  [[nodiscard]] bool changes_byte(const LineKey& key, int byte) const {
    const auto differ = [](int a, int b) { return (a != 0) != (b != 0); };
    return differ(::isblank_l(byte, locale_), std::isblank(byte)) ||
           (key.fold_case && ::toupper_l(byte, locale_) != std::toupper(byte)) ||
           (key.keep != LineKey::Keep::kAll &&
            (differ(::isalnum_l(byte, locale_), std::isalnum(byte)) ||
             differ(::isprint_l(byte, locale_), std::isprint(byte))));
  }

  [[nodiscard]] std::string_view text(nl_item item) const { return ::nl_langinfo_l(item, locale_); }
  [[nodiscard]] bool differs(nl_item item) const { return text(item) != ::nl_langinfo(item); }

  locale_t locale_ = ::newlocale(LC_ALL_MASK, "", nullptr);
};

bool sorts_lines(const Command& command) {
  return !command.is_query() && command.by.empty() && !command.preset && !command.record_size &&
         !command.array_type &&
         (command.format == Command::Format::kAuto || command.format == Command::Format::kLines);
}

[[noreturn]] void refuse_locale(const char* reason) {
  refuse(std::string("your locale has another order than that of bytes, and ") + reason +
         "; set LC_ALL=C to sort by bytes");
}

}  // namespace

bool depends_on_locale(const Command& command) {
  if (!sorts_lines(command)) return false;
  const Locale locale;
  if (!locale.is_installed()) return false;
  const std::vector<LineKey> keys = line_keys(command);
  const bool compares_lines = keys.empty() || !(command.stable || command.unique || command.count);
  const auto is_changed = [&](const LineKey& key) {
    return locale.changes_order(key) || locale.changes_bytes(key);
  };
  return (compares_lines && locale.collates()) || std::ranges::any_of(keys, is_changed);
}

void run_next_sort(const Command& command, char** argv) {
  if (command.has_own_flags) refuse_locale("no other sort takes these flags");
  const char* path = std::getenv("PATH");
  const char* tried = std::getenv(kTriedVariable);
  const long skipped = tried != nullptr ? std::strtol(tried, nullptr, 10) : 0;
  std::istringstream folders(path != nullptr ? path : "/bin:/usr/bin");
  long count = 0;
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path program =
        std::filesystem::path(folder.empty() ? "." : folder) / "sort";
    std::error_code failure;
    if (++count <= skipped || std::filesystem::equivalent(program, "/proc/self/exe", failure))
      continue;
    ::setenv(kTriedVariable, std::to_string(count).c_str(), /*replace=*/1);
    ::execv(program.c_str(), argv);
  }
  refuse_locale("there is no other sort on PATH to give it");
}

}  // namespace gpusort::cli
