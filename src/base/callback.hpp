#pragma once

#include <memory>
#include <type_traits>
#include <utility>

namespace gpusort {

/// Like `std::function<void(Args...)>`, but move-only, so that it can own a lease.
template <class... Args>
class Callback {
 public:
  Callback() = default;

  template <class Function>
    requires(!std::is_same_v<Function, Callback>)
  Callback(Function function) : target_(std::make_unique<Holder<Function>>(std::move(function))) {}

  void operator()(Args... args) const { target_->call(std::move(args)...); }

 private:
  struct Target {
    virtual ~Target() = default;
    virtual void call(Args... args) = 0;
  };

  template <class Function>
  struct Holder final : Target {
    explicit Holder(Function held) : function(std::move(held)) {}
    void call(Args... args) override { function(std::move(args)...); }
    Function function;
  };

  std::unique_ptr<Target> target_;
};

}  // namespace gpusort
