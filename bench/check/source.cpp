#include "check/source.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <exception>
#include <utility>

#include "check/quoting.hpp"

namespace gpusort::bench {

Source::Source(const std::string& path, bool follows_quotes)
    : name_(path == "-" ? "standard input" : path),
      file_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY), name_),
      start_(lseek(file_.get(), 0, SEEK_CUR)),
      follows_quotes_(follows_quotes) {
  if (is_stream()) fcntl(file_.get(), F_SETPIPE_SZ, 2 * kChunkBytes);
}

Chunk Source::next(std::span<char> buffer) {
  std::promise<bool> ends_quoted;
  std::unique_lock lock(mutex_);
  Chunk chunk{next_number_++};
  std::future<bool> starts_quoted = std::exchange(next_starts_quoted_, ends_quoted.get_future());
  if (!is_stream()) lock.unlock();
  try {
    chunk.bytes = fill(chunk.number, buffer);
    if (lock) lock.unlock();
    if (!follows_quotes_) return chunk;
    // Threads count their quotes side by side, and wait for one another only to pass on a bit.
    const bool flips = has_odd_quotes(chunk.bytes);
    chunk.starts_quoted = chunk.number > 0 && starts_quoted.get();
    chunk.ends_quoted = chunk.starts_quoted != flips;
    ends_quoted.set_value(chunk.ends_quoted);
    return chunk;
  } catch (...) {
    ends_quoted.set_exception(std::current_exception());
    throw;
  }
}

std::string_view Source::fill(std::uint64_t number, std::span<char> buffer) const {
  std::size_t size = 0;
  while (size < buffer.size()) {
    const std::span rest = buffer.subspan(size);
    const auto offset = static_cast<off_t>(start_ + number * buffer.size() + size);
    const ssize_t got = is_stream() ? read(file_.get(), rest.data(), rest.size())
                                    : pread(file_.get(), rest.data(), rest.size(), offset);
    if (got < 0) fail(name_);
    if (got == 0) break;
    size += got;
  }
  return {buffer.data(), size};
}

}  // namespace gpusort::bench
