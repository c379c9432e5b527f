#include "check/scan.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "common/system.hpp"
#include "gpusort/text.hpp"

namespace gpusort::bench {
namespace {

/// Small enough to be hashed while it is still in the core's cache.
constexpr int kChunkBytes = 512 << 10;

struct Chunk {
  std::uint64_t number;
  std::string_view bytes;
};

/// Hands out the input's chunks to any thread. Files are read side by side, and pipes in turn.
class Source {
 public:
  explicit Source(const std::string& path)
      : name_(path == "-" ? "standard input" : path),
        file_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY), name_),
        start_(lseek(file_.get(), 0, SEEK_CUR)) {
    if (is_stream()) fcntl(file_.get(), F_SETPIPE_SZ, 2 * kChunkBytes);
  }

  [[nodiscard]] const std::string& name() const { return name_; }

  /// Fills `buffer`, unless the input ends first. All calls must pass buffers of one size.
  Chunk next(std::span<char> buffer) {
    std::unique_lock lock(mutex_);
    const std::uint64_t number = next_number_++;
    if (!is_stream()) lock.unlock();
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
    return {number, {buffer.data(), size}};
  }

 private:
  [[nodiscard]] bool is_stream() const { return start_ < 0; }

  std::string name_;
  Descriptor file_;
  off_t start_;
  std::mutex mutex_;
  std::uint64_t next_number_ = 0;
};

/// A chunk's whole records, and the loose bytes at its edges.
struct Piece {
  std::string head;  ///< Up to and with the first newline, if the records are lines.
  Summary body;
  std::string tail;  ///< The start of a record that does not end in this chunk.
};

Piece digest(std::string_view chunk, const Layout& layout) {
  const std::size_t size = layout.record_size();
  // Without a newline, both searches wrap round to 0, and the whole chunk is the tail.
  const std::size_t begin = size == 0 ? chunk.find('\n') + 1 : 0;
  const std::size_t end = size == 0 ? chunk.rfind('\n') + 1 : chunk.size() / size * size;
  return {std::string(chunk.substr(0, begin)), layout.summarise(chunk.substr(begin, end - begin)),
          std::string(chunk.substr(end))};
}

/// Joins pieces in the order of the input, in whichever order threads bring them.
class Joiner {
 public:
  explicit Joiner(const Layout& layout) : layout_(layout) {}

  void add(std::uint64_t number, Piece piece) {
    const std::lock_guard lock(mutex_);
    early_.emplace(number, std::move(piece));
    for (; early_.contains(next_number_); ++next_number_) {
      join(std::move(early_.extract(next_number_).mapped()));
    }
  }

  /// Call it when all pieces are in.
  Summary finish(const std::string& name) {
    if (unfinished_.empty()) return total_;
    if (layout_.record_size() != 0) {
      throw std::runtime_error(printable(name) + ": " + std::to_string(unfinished_.size()) +
                               " bytes are left over after the last whole record");
    }
    append(layout_.summarise(unfinished_ + '\n'));
    return total_;
  }

 private:
  void join(Piece piece) {
    if (!piece.head.empty()) append(layout_.summarise(std::exchange(unfinished_, {}) + piece.head));
    append(std::move(piece.body));
    unfinished_ += piece.tail;
  }

  void append(Summary next) {
    if (next.records == 0) return;
    if (total_.records == 0) {
      total_.first = std::move(next.first);
    } else if (layout_.less(next.first, total_.last)) {
      next.first_disorder = 0;
    }
    if (!total_.first_disorder && next.first_disorder) {
      total_.first_disorder = total_.records + *next.first_disorder;
    }
    total_.records += next.records;
    total_.hash += next.hash;
    total_.last = std::move(next.last);
  }

  const Layout& layout_;
  std::mutex mutex_;
  std::map<std::uint64_t, Piece> early_;
  std::uint64_t next_number_ = 0;
  std::string unfinished_;
  Summary total_;
};

}  // namespace

Summary scan(const std::string& path, const Layout& layout, unsigned threads) {
  const std::size_t unit = std::max<std::size_t>(layout.record_size(), 1);
  const std::size_t chunk_size = std::max<std::size_t>(kChunkBytes / unit, 1) * unit;
  Source source(path);
  Joiner joiner(layout);
  on_threads(threads, [&](unsigned /*thread*/) {
    std::vector<char> buffer(chunk_size);
    for (Chunk chunk = source.next(buffer); !chunk.bytes.empty(); chunk = source.next(buffer)) {
      joiner.add(chunk.number, digest(chunk.bytes, layout));
    }
  });
  return joiner.finish(source.name());
}

}  // namespace gpusort::bench
