#include "pipeline/load_filler.hpp"

#include <algorithm>

#include "plan/tuning.hpp"

namespace gpusort {
namespace {

u64 keying_step(const Plan& plan) {
  return std::clamp(plan.batch_bytes / tuning::kKeyingSteps, kPageBytes,
                    tuning::kMaxKeyingStepBytes);
}

}  // namespace

void LoadFiller::begin(u64 turn, u64 offset) {
  turn_ = turn;
  offset_ = offset;
  size_ = 0;
  pad_ = skew_ ? (*skew_ + offset) % kPageBytes : 0;
  const bool keys_ahead = session_.plan.keyed_ahead.records > 0 &&
                          session_.workspaces() == session_.loads() &&
                          can_key_ahead(session_.rules.schema);
  next_step_ = keys_ahead ? keying_step(session_.plan) : kUnlimited;
}

u8* LoadFiller::land(u64 ahead, u64 size, bool page_aligned) {
  if (page_aligned) {
    skew_ = -(offset_ + size_ + ahead) % kPageBytes;
    if (size_ == 0 && ahead == 0) pad_ = 0;
    if ((pad_ + size_ + ahead) % kPageBytes != 0) return nullptr;
  }
  return start(ahead + size).data + size_ + ahead;
}

void LoadFiller::append(Lease piece) {
  const u64 bytes = piece.size();
  const Address target = start(bytes) + size_;
  if (piece.data().data() != target.data) {
    // A GPU takes memory that is not pinned at a tenth of the speed, however many threads send it.
    const bool must_adopt = session_.plan.on_gpu() && !ring_.owns(piece);
    uploads_->run(must_adopt ? session_.pool : session_.uploaders(),
                  [this, target, must_adopt, piece = std::move(piece)]() mutable {
                    if (must_adopt) piece = ring_.try_adopt(std::move(piece));
                    target.upload(piece.data());
                  });
  }
  advance(bytes);
}

void LoadFiller::advance(u64 bytes) {
  size_ += bytes;
  if (size_ >= next_step_) key_ahead();
}

void LoadFiller::key_ahead() {
  keying_.check();
  next_step_ = size_ + keying_step(session_.plan);
  const Address first = start();
  // A step reads a little past its end, where the next uploads may be writing.
  keying_.run(first.worker->thread(),
              [this, first, size = size_ - kReadSlack,
               uploads = std::exchange(uploads_, std::make_unique<TaskGroup>())] {
                if (!builder_) builder_ = first.worker->begin(session_.rules, first.load);
                uploads->wait();
                builder_->extend(first.data, size);
              });
}

std::unique_ptr<Batch> LoadFiller::open(const Load& load) {
  next_step_ = kUnlimited;
  uploads_->wait();
  keying_.wait();
  if (builder_) return std::exchange(builder_, nullptr)->open(load);
  const Address first = start();
  return first.worker->open(session_.rules, load, first.load);
}

}  // namespace gpusort
