#include "gpusort/sorter.hpp"

#include <cstring>
#include <mutex>
#include <thread>

#include "format/record_meter.hpp"
#include "plan/memory_claim.hpp"
#include "sorter/intake.hpp"
#include "sorter/outlet.hpp"

namespace gpusort {
namespace {

/// How many Sorter calls are running on this thread, over all sorters. It is above 0 within a
/// callback.
thread_local unsigned calls_of_this_thread = 0;

LayoutCompiler settled(const Layout& layout) {
  LayoutCompiler compiler(layout);
  if (compiler.is_automatic()) compiler.settle_by_modifiers();
  if (!compiler.format().is_for_sorters) {
    throw Error(ErrorCode::kInvalidArgument,
                "a Sorter needs a layout of fixed-size records, lines, CSV, JSON Lines, or keys "
                "and values");
  }
  if (compiler.format().schema != nullptr) std::ignore = compiler.compile();
  return compiler;
}

Bytes bytes_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const u8*>(bytes.data()), bytes.size()};
}

[[noreturn]] void throw_wrong_order(const char* message) {
  throw Error(ErrorCode::kWrongOrder, message);
}

}  // namespace

/// Serialises calls, enforces their order, and frees the stage as soon as it is no longer needed.
class __attribute__((visibility("hidden"))) Sorter::State {
 public:
  State(const Layout& layout, const Options& options)
      : settings_(settled(layout), options), intake_(std::make_unique<Intake>(settings_, stage_)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { cancel(); }

  template <class Check, class Push>
  void push(const Check& check, const Push& push) {
    const CallGuard call = begin_call();
    if (!intake_) throw_wrong_order("a Sorter takes no records after finish()");
    check(*intake_);
    attempt([&] { push(*intake_); });
  }

  void finish() {
    const CallGuard call = begin_call();
    if (!intake_) throw_wrong_order("finish() has been called already");
    attempt([&] {
      intake_->finish();
      stats_.bytes_in = intake_->bytes();
      stage_->report(stats_);
      intake_.reset();
      outlet_ = std::make_unique<Outlet>(*stage_, loan_);
    });
  }

  std::optional<SortedBatch> pull() {
    std::optional<SortedBatch> batch;
    read(Reader::kBorrowing, [&](Outlet& outlet) { batch = outlet.pull(); });
    return batch;
  }

  SortedBatch pull_into(std::span<std::byte> target) {
    const DeviceBatch batch = pull_within(target.size(), [&](Outlet& outlet) {
      Session& session = stage_->session();
      const auto copy = [&](u64 offset, Bytes records) {
        std::memcpy(target.data() + offset, records.data(), records.size());
      };
      return outlet.pull_pieces(target.size(), {session.pool, session.plan.piece_bytes, copy});
    });
    return {loan_.format, target.first(batch.bytes), batch.records};
  }

  /// `pull` is to return nothing if the next record does not fit in `capacity`.
  template <class Pull>
  DeviceBatch pull_within(u64 capacity, const Pull& pull) {
    std::optional<DeviceBatch> batch = DeviceBatch{};
    u64 needed = 0;
    read(Reader::kCopying, [&](Outlet& outlet) {
      batch = pull(outlet);
      if (!batch) needed = outlet.next_bytes();
    });
    if (batch) return *batch;
    throw Error(ErrorCode::kInvalidArgument,
                "the next record does not fit in " + std::to_string(capacity) +
                    " bytes; give a buffer of " + std::to_string(needed) + " or more");
  }

  void cancel() noexcept {
    settings_.cancelled = true;
    // A callback must not block on the mutex, since the holder may be waiting for that callback.
    // The running call frees everything when it ends.
    if (holder_ == std::this_thread::get_id()) return;
    std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock && calls_of_this_thread > 0) return;
    if (!lock) lock.lock();
    release();
  }

  Stats stats() {
    const CallGuard call = begin_call();
    if (intake_) throw_wrong_order("call finish() before asking for a Sorter's statistics");
    Stats stats = stats_;
    settings_.clock.report(stats);
    return stats;
  }

 private:
  enum class Reader { kBorrowing, kCopying };

  struct EndCall {
    void operator()(State* state) const {
      if (state->settings_.cancelled) state->release();
      --calls_of_this_thread;
      state->holder_.store({}, std::memory_order_relaxed);
      state->mutex_.unlock();
    }
  };
  using CallGuard = std::unique_ptr<State, EndCall>;

  CallGuard begin_call() {
    const std::thread::id self = std::this_thread::get_id();
    if (holder_.load(std::memory_order_relaxed) == self)
      throw_wrong_order("a Sorter's callback may only cancel it");
    mutex_.lock();
    holder_.store(self, std::memory_order_relaxed);
    ++calls_of_this_thread;
    CallGuard call(this);
    if (failure_) std::rethrow_exception(failure_);
    if (settings_.cancelled) throw_cancelled();
    return call;
  }

  /// Calls `pull` unless the result has ended.
  template <class Pull>
  void read(Reader reader, const Pull& pull) {
    const CallGuard call = begin_call();
    if (intake_) throw_wrong_order("call finish() before pulling from a Sorter");
    if (reader_.value_or(reader) != reader)
      throw_wrong_order("pull() cannot be mixed with pull_into() or pull_device()");
    if (!outlet_) return;
    attempt([&] {
      pull(*outlet_);
      if (outlet_->has_begun()) reader_ = reader;
      stats_.bytes_out = outlet_->bytes();
      if (outlet_->has_ended()) conclude();
    });
  }

  /// A failure ends the sort, and stops the threads that are still at work on it.
  template <class Work>
  void attempt(const Work& work) {
    try {
      work();
      return;
    } catch (const std::bad_alloc&) {
      failure_ = std::make_exception_ptr(
          Error(ErrorCode::kOutOfMemory, "out of memory; lower the budget"));
    } catch (...) {
      failure_ = std::current_exception();
    }
    settings_.cancelled = true;
    std::rethrow_exception(failure_);
  }

  void conclude() {
    stage_->report(stats_);
    settings_.clock.end_phase("output");
    release();
  }

  void release() noexcept {
    outlet_.reset();
    intake_.reset();
    if (stage_ && loan_.piece.size() > 0) loan_.ring = std::move(stage_->session().outgoing);
    stage_.reset();
    settings_.budget.claim->release();
  }

  StageSettings settings_;
  std::mutex mutex_;
  std::atomic<std::thread::id> holder_;
  std::exception_ptr failure_;
  std::optional<Reader> reader_;
  Stats stats_;
  Loan loan_;
  std::unique_ptr<SpillStage> stage_;
  std::unique_ptr<Intake> intake_;  // Until `finish`.
  std::unique_ptr<Outlet> outlet_;  // From `finish` until the result has ended.
};

Sorter::Sorter(const Layout& layout, const Options& options)
    : state_(std::make_unique<State>(layout, options)) {}
Sorter::Sorter(Sorter&& other) noexcept = default;
Sorter& Sorter::operator=(Sorter&& other) noexcept = default;
Sorter::~Sorter() = default;

Sorter::State& Sorter::state() const {
  if (!state_) throw_wrong_order("this Sorter has been moved from");
  return *state_;
}

void Sorter::push(std::span<const std::byte> records) {
  state().push([&](const Intake& intake) { intake.check(bytes_of(records)); },
               [&](Intake& intake) { intake.push(bytes_of(records)); });
}

void Sorter::push(std::span<const std::byte> key, std::span<const std::byte> value) {
  state().push([&](const Intake& intake) { intake.check(bytes_of(key), bytes_of(value)); },
               [&](Intake& intake) { intake.push(bytes_of(key), bytes_of(value)); });
}

void Sorter::push_device(const void* records, std::size_t bytes, void* stream) {
  state().push(
      [&](const Intake& intake) { intake.check_device(bytes); },
      [&](Intake& intake) { intake.push_device(static_cast<const u8*>(records), bytes, stream); });
}

void Sorter::finish() { state().finish(); }

std::optional<SortedBatch> Sorter::pull() { return state().pull(); }

SortedBatch Sorter::pull_into(std::span<std::byte> target) { return state().pull_into(target); }

DeviceBatch Sorter::pull_device(void* target, std::size_t capacity, void* stream) {
  return state().pull_within(capacity, [&](Outlet& outlet) {
    return outlet.pull_device(static_cast<u8*>(target), capacity, stream);
  });
}

void Sorter::cancel() noexcept {
  if (state_) state_->cancel();
}

Stats Sorter::stats() const { return state().stats(); }

Record SortedBatch::take_record(const RecordFormat& format, std::span<const std::byte>& rest) {
  if (rest.empty()) return {};
  RecordMeter meter(format);
  if (!format.is_fixed()) meter.feed(bytes_of(rest));
  Record record{.bytes = rest.first(format.is_fixed() ? format.fixed_size : meter.bytes())};
  rest = rest.subspan(record.bytes.size());
  if (!format.states_size()) return record;
  const u32 key_size =
      stated_key_size(little_endian(bytes_of(record.bytes.first(kKeyValueHeaderBytes))));
  record.key = record.bytes.subspan(kKeyValueHeaderBytes, key_size);
  record.value = record.bytes.subspan(kKeyValueHeaderBytes + key_size);
  return record;
}

}  // namespace gpusort
