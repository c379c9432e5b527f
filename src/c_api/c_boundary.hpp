// What the functions of the C API share: their handles, and turning exceptions into statuses.
#pragma once

#include <initializer_list>

#include "gpusort/gpusort.h"
#include "gpusort/gpusort.hpp"

// NOLINTBEGIN(readability-identifier-naming): C gives these names.
struct gpusort_layout {
  gpusort_format format;
  gpusort::Layout layout;
};

struct gpusort_options {
  gpusort::Options options;
};

struct gpusort_sorter {
  gpusort::Sorter sorter;
};
// NOLINTEND(readability-identifier-naming)

namespace gpusort {

/// The SettingSpeller of the C API.
[[nodiscard]] std::string spell_for_c(Setting setting, std::string_view value);

/// Saves the current exception's message for `gpusort_last_error`, and returns its status.
[[nodiscard]] gpusort_status status_of_exception() noexcept;

/// Any pointer that must not be null.
struct Required {
  template <class T>
  Required(T* pointer) : is_null(pointer == nullptr) {}

  bool is_null;
};

/// Runs `work`, unless one of the `required` arguments is null.
template <class Work>
[[nodiscard]] gpusort_status guarded(std::initializer_list<Required> required,
                                     const Work& work) noexcept {
  try {
    for (const Required& argument : required) {
      if (argument.is_null) throw Error(ErrorCode::kInvalidArgument, "an argument is null");
    }
    work();
    return GPUSORT_OK;
  } catch (...) {
    return status_of_exception();
  }
}

}  // namespace gpusort
