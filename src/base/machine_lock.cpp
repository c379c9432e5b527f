#include "base/machine_lock.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>

namespace gpusort {

std::optional<MachineLock> MachineLock::try_take(std::string_view name) {
  MachineLock lock(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  // An abstract address starts with a NUL.
  const std::size_t size = 1 + name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  const bool is_held =
      ::bind(lock.socket_, reinterpret_cast<const sockaddr*>(&address),
             static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + size)) != 0 &&
      errno == EADDRINUSE;
  return is_held ? std::nullopt : std::optional(std::move(lock));
}

MachineLock::~MachineLock() {
  if (socket_ >= 0) ::close(socket_);
}

}  // namespace gpusort
