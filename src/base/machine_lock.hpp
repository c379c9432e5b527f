#pragma once

#include <optional>
#include <string_view>
#include <utility>

namespace gpusort {

/// A named, machine-wide lock. It is a bound abstract Unix socket address, so it needs no file and
/// no permissions, and the kernel releases it when its process dies. Nothing listens on the socket.
/// Each network namespace has its own names.
class MachineLock {
 public:
  /// Returns nothing if the name is held. Where sockets are forbidden, every name seems free.
  [[nodiscard]] static std::optional<MachineLock> try_take(std::string_view name);

  MachineLock(MachineLock&& other) noexcept : socket_(std::exchange(other.socket_, -1)) {}
  MachineLock& operator=(MachineLock&& other) noexcept {
    std::swap(socket_, other.socket_);
    return *this;
  }
  ~MachineLock();

 private:
  explicit MachineLock(int socket) : socket_(socket) {}

  int socket_;
};

}  // namespace gpusort
