// Merging streams that have no index and may be out of order, where merge path would lose records.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/loser_tree.hpp"
#include "format/record_splitter.hpp"
#include "format/row_errors.hpp"
#include "keys/host_key.hpp"

namespace gpusort {

/// Whole records, in pieces that may end anywhere.
class PieceStream {
 public:
  virtual ~PieceStream() = default;
  /// Returns the next piece, which `kReadSlack` bytes follow, or an empty one at the end. The piece
  /// is valid until the next call.
  [[nodiscard]] virtual Bytes next() = 0;
  [[nodiscard]] virtual Origin origin() const = 0;
};

/// A k-way merge on one host thread. Equal keys come in the order of their streams.
class StreamMerger {
 public:
  /// Throws, now or later, if the streams' current records and keys exceed `max_held_bytes`.
  StreamMerger(const Schema& schema, std::vector<std::unique_ptr<PieceStream>> streams,
               u64 max_held_bytes);
  StreamMerger(const StreamMerger&) = delete;
  StreamMerger& operator=(const StreamMerger&) = delete;

  [[nodiscard]] bool at_end() const { return !front().stream; }
  /// The content of the next record, which its terminator follows. It lasts until `advance`.
  [[nodiscard]] ByteView record() const { return front().record; }
  [[nodiscard]] const KeyView& key() const { return front().key.view(); }
  void advance();

 private:
  struct Head {
    std::unique_ptr<PieceStream> stream;  ///< Null once it has ended.
    RecordSplitter splitter;
    HostKey key;
    ByteView record;
    u64 word = 0;  ///< The key's first 8 bytes.
    u64 held_bytes = 0;

    /// Names the stream's record `number`, counted from 1, for messages.
    [[nodiscard]] std::string place(u64 number) const;
  };

  struct Before {
    const Head* heads;
    bool operator()(u32 a, u32 b) const;
  };

  [[nodiscard]] const Head& front() const { return heads_[tree_.winner()]; }
  std::vector<Head> open(const RecordFormat& format,
                         std::vector<std::unique_ptr<PieceStream>> streams);
  void read_record(Head& head);
  /// Returns nothing at the end of the stream.
  std::optional<ByteView> find_record(Head& head);
  void count_memory(Head& head);

  const Schema& schema_;
  KeySpec spec_;
  u64 max_held_bytes_;
  u64 held_bytes_ = 0;
  std::vector<Head> heads_;
  LoserTree<Before> tree_;
};

}  // namespace gpusort
