// Naming a setting in a message whose reader is not known yet.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "gpusort/setting.hpp"

namespace gpusort {

/// Returns a placeholder for a setting, to stand in the message of an Error or in a note. It is
/// made of control characters, so no text that went through `printable` can look like one. As a
/// SettingSpeller, it leaves a message unspelled, to become a part of another.
[[nodiscard]] std::string mention(Setting setting, std::string_view value = {});

/// The same with a size that is `bytes` at least, such as "24M".
[[nodiscard]] std::string mention_size(Setting setting, std::uint64_t bytes);

/// Replaces each placeholder in `text`.
[[nodiscard]] std::string spell_out(std::string_view text, SettingSpeller spell);

[[nodiscard]] Setting first_mention(std::string_view text) noexcept;

}  // namespace gpusort
