// Placeholders for settings in messages. Each front end spells them in its own way.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "gpusort/setting.hpp"

namespace gpusort {

/// Returns a placeholder for a setting, for use in the message of an Error or in a note. It is made
/// of control characters, so no text that went through `printable` can look like one. Passed as a
/// SettingSpeller, `mention` keeps a message's placeholders, so that it can be nested in another.
[[nodiscard]] std::string mention(Setting setting, std::string_view value = {});

/// Like `mention`, with `bytes` rounded up to whole MiB as the value, such as "24M".
[[nodiscard]] std::string mention_size(Setting setting, std::uint64_t bytes);

/// Replaces each placeholder in `text`.
[[nodiscard]] std::string spell_out(std::string_view text, SettingSpeller spell);

[[nodiscard]] Setting first_mention(std::string_view text) noexcept;

}  // namespace gpusort
