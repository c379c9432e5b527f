// Uses every public name of the C++ headers of 0.1. It is compiled and linked, and never run.
#include <concepts>
#include <gpusort/cluster.hpp>
#include <gpusort/column.hpp>
#include <gpusort/error.hpp>
#include <gpusort/files.hpp>
#include <gpusort/gpusort.hpp>
#include <gpusort/key.hpp>
#include <gpusort/layout.hpp>
#include <gpusort/line_key.hpp>
#include <gpusort/options.hpp>
#include <gpusort/sorter.hpp>
#include <gpusort/stats.hpp>
#include <gpusort/text.hpp>

using namespace gpusort;
using std::optional;
using std::size_t;
using std::string;
using std::uint64_t;
using std::vector;
using Bytes = std::span<const std::byte>;

/// Compiles only if each value has the type T.
template <class T>
void are(const std::same_as<T> auto&... /*values*/) {}

void errors() {
  using enum ErrorCode;
  are<ErrorCode>(kInvalidArgument, kBadInput, kIo, kNoSpace, kOutOfMemory, kGpu, kCorruption,
                 kInternal, kCancelled, kWrongOrder, Error(kIo, "").code());
  static_assert(std::derived_from<Error, std::runtime_error>);
}

void keys(const Key& key) {
  using enum Key::Kind;
  are<Key::Kind>(kUnsigned, kSigned, kFloat, kBytes, key.kind());
  are<Key>(Key::u8(0), Key::u16(0), Key::u32(0), Key::u64(0), Key::i8(0), Key::i16(0), Key::i32(0),
           Key::i64(0), Key::f32(0), Key::f64(0), Key::bytes(0, 1), Key::parse(""),
           Key::parse_type(""), key.descending(), key.big_endian());
  are<uint64_t>(key.offset(), key.size());
  are<bool>(key.is_descending(), key.is_big_endian());
  are<string>(key.to_string());
}

void columns(const Column& column) {
  using enum Column::Type;
  are<Column::Type>(kAuto, kText, kNoCase, kNatural, kNumber, kDate, kDateDmy, kDateMdy,
                    column.type);
  are<Column>(Column::parse(""), Column{"", kText, true},
              Column{.name = "", .type = kText, .descending = true});
  are<string>(column.name, column.to_string());
  are<bool>(column.descending);
}

void line_keys(const LineKey& key) {
  using enum LineKey::Order;
  using enum LineKey::Keep;
  are<LineKey::Order>(kText, kNumeric, kGeneralNumeric, kHumanNumeric, kMonth, kVersion, kRandom,
                      key.order);
  are<LineKey::Keep>(kAll, kDictionary, kPrintable, key.keep);
  are<LineKey::Position>(key.start,
                         LineKey::Position{.field = 1, .character = 1, .skip_blanks = true});
  are<optional<LineKey::Position>>(key.end);
  are<uint64_t>(key.start.field, key.start.character);
  are<bool>(key.start.skip_blanks, key.fold_case, key.descending);
  are<LineKey>(LineKey::parse(""), LineKey{.start = {},
                                           .end = {},
                                           .order = kText,
                                           .keep = kAll,
                                           .fold_case = true,
                                           .descending = true});
  are<std::string_view>(LineKey::kLetters);
  are<string>(key.to_string());
}

void layouts(const Layout& layout, const Key& key) {
  using enum Layout::Format;
  are<Layout::Format>(kAuto, kFixed, kLines, kCsv, kNpy, kKeyValue);
  are<Compression>(Compression::kAuto, Compression::kNone, Compression::kZstd, Compression::kGzip);
  are<Layout>(Layout::automatic(), Layout::fixed(1), Layout::array(key), Layout::sort_benchmark(),
              Layout::lines(), Layout::lines('\0'), Layout::csv(), Layout::npy(),
              Layout::key_value());
  are<Layout>(layout.by(Column{}), layout.by(key), layout.by(LineKey{}), layout.separator(','),
              layout.decimal_mark(','), layout.stable(), layout.stable(false),
              layout.random_seed(1), layout.reverse(), layout.reverse(false), layout.unique(),
              layout.unique(false), layout.count(), layout.count(false), layout.limit(1),
              layout.header_bytes(1), layout.header_lines(1), layout.header_prefix("#"),
              layout.input_compression(Compression::kNone),
              layout.output_compression(Compression::kNone), layout.compression_level(1),
              layout.verbatim(), layout.verbatim(false));
}

void progress(const Progress& now) {
  using enum Progress::Phase;
  are<Progress::Phase>(kReading, kMerging, kWriting, now.phase);
  are<uint64_t>(now.bytes);
  are<optional<uint64_t>>(now.total_bytes);
}

void setters(Options& options) {
  are<Options>(Options(), options.set_memory(1), options.set_gpu_memory(1), options.set_threads(1),
               options.set_backend(BackendChoice::kAuto), options.set_io(IoChoice::kAuto),
               options.set_spill_compression(SpillCompression::kAuto), options.set_run_memory(1),
               options.set_staging(StagingChoice::kAuto), options.set_run_size(1),
               options.set_input_size(1), options.set_sync(true), options.set_verify(true),
               options.set_resume_dir(""), options.add_temp_dir(""), options.add_device(0),
               options.on_progress(progress), options.on_note([](const string&) {}),
               options.on_advice([](const string&) {}));
}

void getters(const Options& options) {
  are<BackendChoice>(BackendChoice::kGpu, BackendChoice::kCpu, options.backend());
  are<IoChoice>(IoChoice::kUring, IoChoice::kThreads, options.io());
  are<SpillCompression>(SpillCompression::kZstd, SpillCompression::kNone,
                        options.spill_compression());
  are<StagingChoice>(StagingChoice::kWriteCombined, StagingChoice::kPlain, options.staging());
  are<optional<uint64_t>>(options.memory(), options.gpu_memory(), options.run_memory(),
                          options.run_size(), options.input_size());
  are<optional<unsigned>>(options.threads());
  are<bool>(options.sync(), options.verify());
  are<vector<string>>(options.temp_dirs());
  are<optional<string>>(options.resume_dir());
  are<vector<int>>(options.devices());
  are<Options::ProgressCallback>(options.progress_callback());
  are<Options::NoteCallback>(options.note_callback(), options.advice_callback());
}

void statistics(const Stats& stats, const Timing& phase, const StageTiming& stage) {
  are<string>(stats.backend, stats.io, stats.bottleneck, phase.name, stage.name, to_json(stats));
  are<uint64_t>(stats.records_in, stats.records_out, stats.bytes_in, stats.bytes_out, stats.runs,
                stats.merge_passes, stats.spill_bytes_written, stats.spill_bytes_read,
                stats.peak_host_bytes, stats.peak_gpu_bytes);
  are<double>(stats.seconds, phase.seconds, phase.read_and_write_seconds, phase.all_busy_seconds,
              stage.busy_seconds, stage.waiting_seconds, stage.overlapped_seconds);
  are<vector<StageTiming>>(stats.stages, phase.stages);
  are<vector<Timing>>(stats.phases);
  are<vector<uint64_t>>(stats.worker_batches);
}

void forecasts(const Forecast& plan) {
  are<string>(plan.format, plan.backend);
  are<unsigned>(plan.threads);
  are<uint64_t>(plan.host_bytes, plan.gpu_bytes, plan.batch_bytes, plan.block_bytes, plan.runs,
                plan.merge_passes, plan.window_bytes, plan.run_memory_bytes, plan.temp_bytes);
  are<vector<string>>(plan.temp_dirs);
  are<optional<uint64_t>>(plan.input_bytes);
}

void files(const Layout& layout, const Options& options, const Disorder& disorder) {
  are<Stats>(sort_files({"in"}, "out", layout), sort_files({"in"}, "out", layout, options),
             merge_files({"in"}, "out", layout), merge_files({"in"}, "out", layout, options));
  are<Forecast>(forecast_files({"in"}, "out", layout),
                forecast_files({"in"}, "out", layout, options),
                forecast_merge_files({"in"}, "out", layout),
                forecast_merge_files({"in"}, "out", layout, options));
  are<optional<Disorder>>(check_file("in", layout), check_file("in", layout, options));
  are<uint64_t>(disorder.record, disorder.offset);
  are<optional<string>>(disorder.line);
  abandon_temporary_files();
}

void clusters(const Layout& layout, const Options& options, const ClusterSort::Status& status) {
  const ClusterSort sort({"in"}, "out", layout, "work");
  const ClusterSort::Part part{.index = 0, .count = 1};
  are<Stats>(sort.form_runs(part), sort.form_runs({0, 1}, options), sort.merge_slice(part),
             sort.merge_slice(part, options), sort.finish(), sort.finish(options));
  are<ClusterSort::Status>(sort.status(), sort.status(options));
  are<Forecast>(sort.forecast(1), sort.forecast(1, options));
  are<ClusterSort::StepStatus>(status.runs, status.merge);
  are<uint64_t>(ClusterSort::Part::kMaxCount, part.index, part.count, status.input_bytes,
                status.runs.count);
  are<vector<uint64_t>>(status.runs.missing);
  are<bool>(status.is_finished);
  are<string>(to_json(status));
}

void batches(const SortedBatch& batch, const RecordFormat& format) {
  SortedBatch::Iterator record = batch.begin();
  record++;
  are<SortedBatch>(SortedBatch(format, Bytes(), 0));
  are<SortedBatch::Iterator>(SortedBatch::Iterator(), ++record);
  are<Record>(*record, SortedBatch::Iterator::value_type());
  are<std::ptrdiff_t>(SortedBatch::Iterator::difference_type());
  are<Bytes>(batch.bytes(), record->bytes, record->key, record->value);
  are<size_t>(batch.records());
  are<bool>(record == SortedBatch::end());
}

void sorters(const Layout& layout, const Options& options, void* pointer) {
  Sorter first(layout);
  Sorter sorter(std::move(first));
  sorter = Sorter(layout, options);
  sorter.push(Bytes());
  sorter.push("records");
  sorter.push(Bytes(), Bytes());
  sorter.push("key", "value");
  sorter.push_device(pointer, 1);
  sorter.push_device(pointer, 1, pointer);
  sorter.finish();
  are<optional<SortedBatch>>(sorter.pull());
  const DeviceBatch batch = sorter.pull_device(pointer, 1);
  are<size_t>(batch.bytes, batch.records, sorter.pull_device(pointer, 1, pointer).bytes);
  are<Stats>(sorter.stats());
  sorter.cancel();
}

void texts() {
  are<string>(printable(""), json_string(""), format_size(1));
  are<uint64_t>(parse_size(""), parse_size("", 1024));
}

int main() {}
