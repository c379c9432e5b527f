#include "check/scan.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "check/quoting.hpp"
#include "check/source.hpp"
#include "common/system.hpp"
#include "gpusort/text.hpp"

namespace gpusort::bench {
namespace {

/// A chunk's whole records, and the loose bytes at its edges.
struct Piece {
  std::string head;  ///< Up to and with the first record's newline, if records have one.
  Summary body;
  std::string tail;  ///< The start of a record that does not end in this chunk.
};

/// Returns where the chunk's head ends, and where its tail begins.
std::pair<std::size_t, std::size_t> edges_of(const Chunk& chunk, const Layout& layout) {
  const std::string_view bytes = chunk.bytes;
  if (const std::size_t size = layout.record_size()) return {0, bytes.size() / size * size};
  // If no record ends here, both searches wrap round to 0, and the whole chunk is the tail.
  if (!layout.is_csv()) return {bytes.find('\n') + 1, bytes.rfind('\n') + 1};
  return {first_row_end(bytes, chunk.starts_quoted) + 1,
          last_row_end(bytes, chunk.ends_quoted) + 1};
}

Piece digest(const Chunk& chunk, const Layout& layout) {
  const auto [begin, end] = edges_of(chunk, layout);
  return {std::string(chunk.bytes.substr(0, begin)),
          layout.summarise(chunk.bytes.substr(begin, end - begin)),
          std::string(chunk.bytes.substr(end))};
}

void append(Summary& total, Summary next, const Layout& layout) {
  if (next.records == 0) return;
  if (total.records == 0) {
    total.first = std::move(next.first);
  } else if (layout.less(next.first, total.last)) {
    next.first_disorder = 0;
  }
  if (!total.first_disorder && next.first_disorder) {
    total.first_disorder = total.records + *next.first_disorder;
  }
  total.order_hash += next.order_hash + total.records * next.hash;
  total.records += next.records;
  total.hash += next.hash;
  total.last = std::move(next.last);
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
    if (layout_.is_csv() && has_odd_quotes(unfinished_)) {
      throw std::runtime_error(printable(name) + ": a quote is never closed");
    }
    complete_record("\n");
    return total_;
  }

 private:
  void join(Piece piece) {
    if (!piece.head.empty()) complete_record(piece.head);
    append(total_, std::move(piece.body), layout_);
    unfinished_ += piece.tail;
  }

  void complete_record(const std::string& rest) {
    std::string record = std::exchange(unfinished_, {}) + rest;
    if (layout_.is_csv() && !total_.header) {
      total_.header = std::move(record);
    } else {
      append(total_, layout_.summarise(record), layout_);
    }
  }

  const Layout& layout_;
  std::mutex mutex_;
  std::map<std::uint64_t, Piece> early_;
  std::uint64_t next_number_ = 0;
  std::string unfinished_;
  Summary total_;
};

Summary scan_file(const std::string& path, const Layout& layout, unsigned threads) {
  const std::size_t unit = std::max<std::size_t>(layout.record_size(), 1);
  const std::size_t chunk_size = std::max<std::size_t>(kChunkBytes / unit, 1) * unit;
  Source source(path, layout.is_csv());
  Joiner joiner(layout);
  on_threads(threads, [&](unsigned /*thread*/) {
    std::vector<char> buffer(chunk_size);
    for (Chunk chunk = source.next(buffer); !chunk.bytes.empty(); chunk = source.next(buffer)) {
      joiner.add(chunk.number, digest(chunk, layout));
    }
  });
  return joiner.finish(source.name());
}

}  // namespace

Summary scan(std::span<const std::string> paths, const Layout& layout, unsigned threads) {
  Summary total = scan_file(paths.front(), layout, threads);
  for (const std::string& path : paths.subspan(1)) {
    Summary next = scan_file(path, layout, threads);
    if (next.header != total.header) {
      throw std::runtime_error(printable(path) + ": its header is not that of the first file");
    }
    append(total, std::move(next), layout);
  }
  return total;
}

}  // namespace gpusort::bench
