#pragma once

#include "base/mention.hpp"
#include "gpusort/options.hpp"

namespace gpusort {

/// Returns what gives a note to the caller, with its settings spelled as `options` say. Those must
/// outlive it.
[[nodiscard]] inline Options::NoteCallback notes_to(const Options& options) {
  return [&options](const std::string& note) {
    options.note_callback()(spell_out(note, options.speller()));
  };
}

inline void give_note(const Options& options, const std::string& note) { notes_to(options)(note); }

}  // namespace gpusort
