// Arrow arrays ─▶ key-value records ─▶ the stage of a Sorter ─▶ Arrow arrays.
#include <cerrno>
#include <map>
#include <mutex>
#include <system_error>

#include "gpusort/arrow.hpp"
#include "plan/memory_claim.hpp"
#include "plan/table_plan.hpp"
#include "plan/tuning.hpp"
#include "sorter/intake.hpp"
#include "sorter/outlet.hpp"
#include "table/array_builder.hpp"
#include "table/packing.hpp"
#include "table/row_decoder.hpp"
#include "table/row_encoder.hpp"
#include "table/table_schema.hpp"

namespace gpusort {
namespace {

void check_call(ArrowArrayStream& input, int code) {
  if (code == 0) return;
  const char* reason = input.get_last_error(&input);
  throw Error(ErrorCode::kIo,
              "the Arrow stream has failed: " +
                  printable(reason != nullptr ? reason : std::generic_category().message(code)));
}

int errno_for(const std::exception& failure) {
  if (dynamic_cast<const std::bad_alloc*>(&failure) != nullptr) return ENOMEM;
  const auto* error = dynamic_cast<const Error*>(&failure);
  const ErrorCode code = error != nullptr ? error->code() : ErrorCode::kIo;
  return code == ErrorCode::kOutOfMemory ? ENOMEM : code == ErrorCode::kNoSpace ? ENOSPC : EIO;
}

Field field_of(ArrowArrayStream& input) {
  Owned<ArrowSchema> schema;
  check_call(input, input.get_schema(&input, schema.get()));
  return import_field(*schema.get());
}

LayoutCompiler compiler_for_arrow(const Layout& layout) {
  LayoutCompiler compiler(layout);
  if (compiler.format().id != Layout::Format::kArrow)
    throw_invalid_argument("an Arrow stream needs the layout for Arrow");
  return compiler;
}

/// One thread at a time.
class TableSort {
 public:
  TableSort(const Layout& layout, const Options& options)
      : settings_(compiler_for_arrow(layout), options) {}
  TableSort(const TableSort&) = delete;
  TableSort& operator=(const TableSort&) = delete;
  ~TableSort() { release(); }

  Stats sort(ArrowArrayStream& input) {
    root_ = field_of(input);
    Intake intake(settings_, stage_);
    push_all(input, intake);
    ArrayBuilder::build_dictionaries(root_, is_ordered);
    intake.finish();
    Stats stats{.bytes_in = intake.bytes()};
    stage_->report(stats);
    settings_.clock.report(stats);
    outlet_ = std::make_unique<Outlet>(*stage_, loan_);
    if (settings_.layout.extras().argsorts) root_ = numbers_field();
    const u64 record_bytes = ceil_div(stats.bytes_in + 1, stats.records_in + 1);
    decoding_ = plan_decoding(stage_->session().plan,
                              1 + ceil_div(narrowed_bytes(root_), record_bytes), leaves_of(root_));
    decoders_ = std::make_unique<ThreadPool>(decoding_.threads);
    return stats;
  }

  /// These are the callbacks of the output stream.
  int get_schema(ArrowSchema& schema) noexcept {
    return attempt([&] { schema = export_field(root_).take(); });
  }
  int get_next(ArrowArray& array) noexcept {
    return attempt([&] { array = next().take(); });
  }
  [[nodiscard]] const char* last_error() const noexcept { return failure_text_; }

 private:
  void push_all(ArrowArrayStream& input, Intake& intake) {
    const u64 share = settings_.budget.host_bytes / tuning::kHeaderShare;
    ThreadPool pool(settings_.budget.threads);
    RowEncoder encoder(root_, settings_.layout, settings_.budget, pool,
                       std::min(share, pool.size() * tuning::kTableBytesPerThread));
    for (u64 dictionary_bytes = 0;;) {
      Owned<ArrowArray> array;
      check_call(input, input.get_next(&input, array.get()));
      if (array.get()->release == nullptr) return;
      check_shape(root_, *array.get());
      const ArrayView view(root_, *array.get());
      dictionary_bytes += adopt_dictionaries(root_, view, is_ordered);
      require_dictionary_room(dictionary_bytes, settings_.budget);
      encoder.encode(view, [&](const EncodedRows& rows) {
        intake.push(rows.bytes, rows.anchors);
        return true;
      });
    }
  }

  /// Turns the next records into `ready_` arrays, a piece on each thread.
  void decode_more() {
    std::mutex mutex;
    std::map<u64, Arrays> by_offset;
    const auto decode = [&](u64 offset, Bytes records) {
      Arrays arrays = settings_.layout.extras().argsorts
                          ? decode_numbers(root_, records)
                          : decode_rows(root_, records, row_prefix_bytes(settings_.layout));
      const std::lock_guard lock(mutex);
      by_offset.emplace(offset, std::move(arrays));
    };
    const Outlet::PieceUser user{*decoders_, decoding_.piece_bytes, decode};
    if (!outlet_->pull_pieces(decoding_.round_bytes, user))
      std::ignore = outlet_->pull_pieces(outlet_->next_bytes(), user);
    for (auto& [offset, arrays] : by_offset) std::ranges::move(arrays, std::back_inserter(ready_));
    if (outlet_->has_ended()) release();
  }

  /// After the last array, it returns one that is released.
  Owned<ArrowArray> next() {
    while (ready_.empty() && outlet_) decode_more();
    if (ready_.empty()) return {};
    Owned<ArrowArray> array = std::move(ready_.front());
    ready_.pop_front();
    return array;
  }

  /// Returns an errno. After a failure, every call fails in the same way.
  template <class Work>
  int attempt(const Work& work) noexcept {
    if (failure_) return failure_code_;
    try {
      work();
      return 0;
    } catch (const std::exception& failure) {
      failure_ = std::current_exception();
      failure_text_ = failure.what();
      failure_code_ = errno_for(failure);
    } catch (...) {
      failure_ = std::current_exception();
      failure_text_ = "a callback has thrown";
    }
    release();
    return failure_code_;
  }

  void release() noexcept {
    settings_.cancelled = true;
    decoders_.reset();
    outlet_.reset();
    loan_.joined.clear();
    stage_.reset();
    settings_.budget.claim->release();
  }

  StageSettings settings_;
  Field root_;
  std::unique_ptr<SpillStage> stage_;
  Loan loan_;
  std::unique_ptr<Outlet> outlet_;
  DecodePlan decoding_;
  std::unique_ptr<ThreadPool> decoders_;
  Arrays ready_;
  std::exception_ptr failure_;  // It owns `failure_text_`.
  const char* failure_text_ = nullptr;
  int failure_code_ = EIO;
};

TableSort& sort_of(ArrowArrayStream* stream) {
  return *static_cast<TableSort*>(stream->private_data);
}

}  // namespace

Stats sort_arrow(ArrowArrayStream* input, const Layout& layout, const Options& options,
                 ArrowArrayStream* output) {
  if (input == nullptr || input->release == nullptr || output == nullptr)
    throw_invalid_argument("an Arrow stream is null, or has been released");
  Owned<ArrowArrayStream> source(*input);
  auto sort = std::make_unique<TableSort>(layout, options);
  Stats stats = sort->sort(*source.get());
  const ArrowArrayStream callbacks{
      .get_schema = [](ArrowArrayStream* self,
                       ArrowSchema* schema) { return sort_of(self).get_schema(*schema); },
      .get_next = [](ArrowArrayStream* self,
                     ArrowArray* array) { return sort_of(self).get_next(*array); },
      .get_last_error = [](ArrowArrayStream* self) { return sort_of(self).last_error(); }};
  *output = owning(callbacks, std::move(sort)).take();
  return stats;
}

}  // namespace gpusort
