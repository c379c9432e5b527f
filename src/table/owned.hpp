// Owning and exporting the structs of Arrow's C interfaces.
#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "gpusort/arrow_abi.h"

namespace gpusort {

/// Releases an ArrowSchema, an ArrowArray or an ArrowArrayStream, unless that was moved away.
template <class Struct>
class Owned {
 public:
  Owned() = default;
  /// Moves `source`, which then counts as released.
  explicit Owned(Struct& source) : value_(source) { source.release = nullptr; }
  Owned(Owned&& other) noexcept : Owned(other.value_) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~Owned() {
    if (value_.release != nullptr) value_.release(&value_);
  }

  [[nodiscard]] Struct* get() { return &value_; }
  [[nodiscard]] Struct take() { return std::exchange(value_, {}); }

 private:
  Struct value_{};
};

/// Has the `release` of `exported` delete `state`.
template <class Struct, class State>
[[nodiscard]] Owned<Struct> owning(Struct exported, std::unique_ptr<State> state) {
  exported.private_data = state.release();
  exported.release = [](Struct* self) {
    delete static_cast<State*>(self->private_data);
    self->release = nullptr;
  };
  return Owned<Struct>(exported);
}

/// The children and the dictionary of an exported schema or array.
template <class Struct>
struct Offspring {
  std::vector<Owned<Struct>> children;
  Owned<Struct> dictionary;
  std::vector<Struct*> pointers;

  void attach_to(Struct& parent) {
    for (Owned<Struct>& child : children) pointers.push_back(child.get());
    parent.n_children = std::ssize(pointers);
    parent.children = pointers.data();
    parent.dictionary = dictionary.get()->release != nullptr ? dictionary.get() : nullptr;
  }
};

/// Returns an array with the buffers of `array`, which `owner` keeps alive.
[[nodiscard]] inline Owned<ArrowArray> share(ArrowArray array,
                                             const std::shared_ptr<Owned<ArrowArray>>& owner) {
  struct State : Offspring<ArrowArray> {
    std::shared_ptr<Owned<ArrowArray>> owner;
  };
  auto state = std::make_unique<State>(State{{}, owner});
  for (const ArrowArray* child : std::span(array.children, array.n_children))
    state->children.push_back(share(*child, owner));
  if (array.dictionary != nullptr) state->dictionary = share(*array.dictionary, owner);
  state->attach_to(array);
  return owning(array, std::move(state));
}

}  // namespace gpusort
