#pragma once

#include "base/mention.hpp"
#include "gpusort/options.hpp"

namespace gpusort {

/// Returns a callback that spells out the settings in a note and passes it to the note callback of
/// `options`. `options` must outlive the result.
[[nodiscard]] inline Options::NoteCallback notes_to(const Options& options) {
  return [&options](const std::string& note) {
    options.note_callback()(spell_out(note, options.speller()));
  };
}

inline void give_note(const Options& options, const std::string& note) { notes_to(options)(note); }

}  // namespace gpusort
