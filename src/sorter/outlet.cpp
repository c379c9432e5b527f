#include "sorter/outlet.hpp"

#include <algorithm>

#include "format/counts.hpp"
#include "gpu/gpu_backend.hpp"

namespace gpusort {

Outlet::Outlet(SpillStage& stage, Loan& loan) : stage_(stage), loan_(loan) {
  loan_.format = stage.schema().yields_numbers() ? RecordFormat{.fixed_size = kTagBytes}
                                                 : stage.schema().format;
  if (Verifier* verifier = stage_.verifier()) verifier->end_input();
}

std::optional<SortedBatch> Outlet::pull() {
  loan_.piece = {};
  loan_.joined.clear();
  const auto lend = [&](Bytes bytes, u64 records) {
    report_progress();
    return SortedBatch(loan_.format, std::as_bytes(bytes), records);
  };
  if (bytes_ < stage_.header().size()) {
    loan_.joined.append(stage_.header(), stage_.header().size());
    pass(loan_.joined.bytes());
    return lend(loan_.joined.bytes(), 0);
  }
  if (has_ended_) return std::nullopt;
  if (!queue_) queue_ = std::make_unique<ResultQueue>(stage_.session(), stage_.pipeline());
  while (std::optional<ResultQueue::Item> item = queue_->next()) {
    const Bytes bytes = item->piece.data();
    pass(bytes);
    if (item->records > 0 && loan_.joined.size() == 0) {
      loan_.piece = std::move(item->piece);
      return lend(bytes, item->records);
    }
    loan_.joined.append(bytes, stage_.session().plan.max_record_bytes + kMaxCountBytes +
                                   item->piece.buffer().size());
    if (item->records > 0) return lend(loan_.joined.bytes(), item->records);
  }
  end();
  return std::nullopt;
}

std::optional<DeviceBatch> Outlet::pull_device(u8* target, u64 capacity, void* stream) {
  wait_for_stream(stream);
  return take(
      capacity, [&](Bytes header) { copy_on_stream(target, header.data(), header.size(), stream); },
      [&](u64 offset, Position end) {
        gather_to_device(target + offset, end.offset - at_.offset, stream);
      });
}

std::optional<DeviceBatch> Outlet::pull_pieces(u64 capacity, const PieceUser& user) {
  return take(
      capacity, [&](Bytes header) { user.use(0, header); },
      [&](u64 offset, Position end) { gather_pieces(offset, end, user); });
}

u64 Outlet::next_bytes() {
  return batch_ != nullptr ? batch_->position_of(at_.rank + 1).offset - at_.offset
                           : stage_.header().size();
}

std::optional<DeviceBatch> Outlet::take(u64 capacity, const std::function<void(Bytes)>& use_header,
                                        const std::function<void(u64, Position)>& gather) {
  if (const Bytes header = stage_.header(); bytes_ < header.size()) {
    if (header.size() > capacity) return std::nullopt;
    use_header(header);
    pass(header);
    return DeviceBatch{header.size(), 0};
  }
  DeviceBatch taken;
  while (!has_ended_) {
    if (batch_ == nullptr || at_.offset == batch_->bytes()) {
      batch_ = stage_.pipeline().pull();
      at_ = {};
      if (batch_ == nullptr) end();
      continue;
    }
    const Position start = at_;
    const Position next =
        batch_->position_at(start.offset + std::min(capacity - taken.bytes, batch_->bytes()));
    if (next.rank == start.rank) break;
    gather(taken.bytes, next);
    taken = {taken.bytes + next.offset - start.offset, taken.records + next.rank - start.rank};
    at_ = next;
    report_progress();
  }
  return taken.bytes > 0 || has_ended_ ? std::optional(taken) : std::nullopt;
}

void Outlet::gather_to_device(u8* target, u64 size, void* stream) {
  Session& session = stage_.session();
  const u64 step = session.plan.piece_bytes;
  if (stage_.bypasses_host()) {
    session.pool.for_each(ceil_div(size, step), [&](u64 i) {
      batch_->gather(at_.offset + i * step, {target + i * step, std::min(step, size - i * step)});
    });
    bytes_ += size;
    return;
  }
  const Lease lease = session.outgoing->acquire();
  for (u64 done = 0; done < size; done += step) {
    session.pool.check_cancelled();
    const MutableBytes piece = lease.buffer().first(std::min(step, size - done));
    batch_->gather(at_.offset + done, piece);
    pass(piece);
    copy_on_stream(target + done, piece.data(), piece.size(), stream);
  }
}

void Outlet::gather_pieces(u64 offset, Position end, const PieceUser& user) {
  Session& session = stage_.session();
  TaskGroup tasks;
  for (Position next; at_.rank < end.rank;
       offset += next.offset - std::exchange(at_, next).offset) {
    session.pool.check_cancelled();
    tasks.check();
    report_progress();
    next = batch_->position_at(std::min(at_.offset + user.piece_bytes, end.offset));
    if (next.rank == at_.rank) {
      next = batch_->position_of(at_.rank + 1);
      user.use(offset, gather_long_record(next.offset - at_.offset));
      loan_.joined.clear();
      continue;
    }
    Lease piece = session.outgoing->acquire();
    piece.set_data(0, next.offset - at_.offset);
    // The verifier must see the pieces in order, so only their use is left to other threads.
    const bool is_gathered = stage_.verifier() != nullptr;
    if (is_gathered) {
      batch_->gather(at_.offset, piece.data());
      pass(piece.data());
    } else {
      bytes_ += piece.size();
    }
    tasks.run(user.pool, [&user, batch = batch_, start = at_.offset, offset, is_gathered,
                          piece = std::move(piece)] {
      if (!is_gathered) batch->gather(start, piece.data());
      user.use(offset, piece.data());
    });
  }
  tasks.wait();
}

Bytes Outlet::gather_long_record(u64 size) {
  const Lease lease = stage_.session().outgoing->acquire();
  for (u64 done = 0; done < size; done += lease.buffer().size()) {
    const MutableBytes piece =
        lease.buffer().first(std::min<u64>(lease.buffer().size(), size - done));
    batch_->gather(at_.offset + done, piece);
    pass(piece);
    loan_.joined.append(piece, size);
  }
  return loan_.joined.bytes();
}

void Outlet::pass(Bytes bytes) {
  if (Verifier* verifier = stage_.verifier()) verifier->see_output(bytes_, bytes);
  bytes_ += bytes.size();
}

void Outlet::report_progress() {
  stage_.session().progress({Progress::Phase::kWriting, bytes_,
                             stage_.header().size() + stage_.pipeline().result_bytes()});
}

void Outlet::end() {
  if (Verifier* verifier = stage_.verifier()) verifier->conclude(stage_.session().dropped_hash);
  has_ended_ = true;
}

}  // namespace gpusort
