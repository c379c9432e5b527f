#include "api/verifier.hpp"

#include <algorithm>

#include "keys/hash.hpp"

namespace gpusort {
namespace {

/// Shows each piece to a function, in order, before it goes on.
class WatchedSink final : public Sink {
 public:
  WatchedSink(std::unique_ptr<Sink> target, std::function<void(u64, Bytes)> see)
      : target_(std::move(target)),
        in_order_(make_ordered_sink([this, see = std::move(see)](u64 offset, Lease piece) {
          see(offset, piece.data());
          const std::lock_guard lock(mutex_);
          target_->write(offset, std::move(piece));
        })) {}

  void reserve(u64 bytes) override {
    const std::lock_guard lock(mutex_);
    target_->reserve(bytes);
  }

  void write(u64 offset, Lease piece) override { in_order_->write(offset, std::move(piece)); }

  void flush() override {
    in_order_->flush();
    target_->flush();
  }

  void finish(u64 bytes) override {
    in_order_->finish(bytes);
    target_->finish(bytes);
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<Sink> target_;
  std::unique_ptr<Sink> in_order_;
};

[[noreturn]] void fail(const std::string& finding) {
  throw Error(ErrorCode::kCorruption,
              "verification failed: " + finding +
                  "; unless inputs to merge were out of order, check the machine's memory");
}

}  // namespace

void Verifier::see_input(Bytes piece) {
  input_.feed(piece);
  while (const std::optional<ByteView> record = input_.next()) see_input(1, hash_record(*record));
}

std::unique_ptr<Sink> Verifier::watch(std::unique_ptr<Sink> target) {
  return std::make_unique<WatchedSink>(std::move(target),
                                       std::bind_front(&Verifier::see_output, this));
}

void Verifier::see_output(u64 offset, Bytes piece) {
  if (offset == 0) input_ = RecordSplitter(schema_.format);  // Frees what it has held.
  if (offset < header_bytes_)
    piece = piece.subspan(std::min<u64>(header_bytes_ - offset, piece.size()));
  const auto see_record = [&](ByteView record) {
    const bool counted = schema_.duplicates == Duplicates::kCount;
    tally_.hash += hash_record(counted ? without_count(record) : record);
    if (counted) tally_.counted_lines += read_count(record);
  };
  if (output_.feed(piece, see_record)) {
    fail("record " + std::to_string(earlier_records_ + output_.records() + 1) +
         " of the output is out of order");
  }
}

void Verifier::conclude(u64 dropped_hash) const {
  if (tally_.hash + dropped_hash != input_hash_) fail("the output's records are not the input's");
  if (schema_.duplicates == Duplicates::kCount &&
      earlier_records_ + output_.records() < schema_.limit &&
      tally_.counted_lines != input_records_) {
    fail("the counts do not add up to the input's lines");
  }
}

}  // namespace gpusort
