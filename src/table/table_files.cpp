#include "table/table_files.hpp"

#include <dlfcn.h>

#include <cerrno>

namespace gpusort {
namespace {

const module_abi::Calls& load_module(const std::string& wanted_for) {
  std::string reason;
  // Beside a built program, from an installed program or library, and on the library path.
  for (const char* folder :
       {"$ORIGIN/", "$ORIGIN/" GPUSORT_BIN_TO_LIB "/gpusort/", "$ORIGIN/gpusort/", ""}) {
    void* library = ::dlopen((folder + std::string(module_abi::kFileName)).c_str(), RTLD_LAZY);
    if (void* calls = library != nullptr ? ::dlsym(library, module_abi::kSymbol) : nullptr)
      return *static_cast<const module_abi::Calls*>(calls);
    const std::string failure = ::dlerror();
    const bool is_absent =
        failure.find(module_abi::kFileName + std::string(": cannot open")) != std::string::npos;
    if (!is_absent && reason.empty()) reason = "does not load: " + printable(failure);
  }
  throw FileError(ErrorCode::kBadInput, wanted_for,
                  "Parquet and Arrow files need " + std::string(module_abi::kFileName) +
                      ", which " + (reason.empty() ? "is not installed" : reason),
                  "scripts/arrow builds it, and the conda package has it");
}

}  // namespace

const char* name_of(TableKind kind) {
  return kind == TableKind::kParquet     ? "Parquet"
         : kind == TableKind::kArrowFile ? "Arrow"
                                         : "an Arrow stream";
}

TableModule::TableModule(unsigned threads, const std::string& wanted_for)
    : calls_(load_module(wanted_for)), context_(nullptr, calls_.destroy) {
  module_abi::Object* context = nullptr;
  check(calls_.make_context(threads, &context), wanted_for, "read");
  context_.reset(context);
}

void TableModule::limit_memory(u64 bytes) {
  limit_ = bytes;
  calls_.limit_memory(context_.get(), bytes);
}

std::string TableModule::spell(const Field& field, Owned<ArrowArray> array) const {
  const char* text = nullptr;
  std::uint64_t size = 0;
  check(calls_.spell(export_field(field).get(), array.get(), &text, &size), field.name, "spell");
  return {text, size};
}

void TableModule::check(int code, const std::string& name, const char* action) const {
  if (code == 0) return;
  const bool is_read = action == std::string_view("read");
  if (code == ENOMEM) {
    throw FileError(ErrorCode::kOutOfMemory, name,
                    std::string("it takes over ") + format_size(limit_) + " to " + action +
                        " its pages or batches",
                    "raise " + mention(Setting::kMemory) +
                        (is_read ? "" : ", or lower " + mention(Setting::kRowGroupSize)));
  }
  std::string reason = calls_.last_error();
  reason.erase(reason.find_last_not_of("\n. ") + 1);
  throw FileError(
      code == EIO ? ErrorCode::kIo : ErrorCode::kBadInput, name,
      std::string("cannot ") + action + " it as Parquet or Arrow: " + printable(reason));
}

TableFile::TableFile(const TableModule& module, const File& file)
    : module_(module), name_(file.name()), reader_(nullptr, module.calls_.destroy) {
  module_abi::Object* reader = nullptr;
  Owned<ArrowSchema> schema;
  module_.check(module_.calls_.open(module_.context_.get(), file.descriptor(), &reader, &facts_,
                                    schema.get()),
                name_, "read");
  reader_.reset(reader);
  root_ = import_field(*schema.get());
}

void TableFile::read(const module_abi::Reading& reading,
                     const std::function<bool(ArrowArray&)>& see, StageClock* clock) const {
  const module_abi::Calls& calls = module_.calls_;
  module_abi::Object* started = nullptr;
  module_.check(calls.start(reader_.get(), &reading, &started), name_, "read");
  const ModuleObject cursor(started, calls.destroy);
  for (bool goes_on = true; goes_on;) {
    Owned<ArrowArray> batch;
    StageClock::Busy busy = clock != nullptr ? clock->busy(Stage::kRead) : nullptr;
    module_.check(calls.next(cursor.get(), batch.get()), name_, "read");
    busy.reset();
    goes_on = batch.get()->release != nullptr && see(*batch.get());
  }
}

TableWriter::TableWriter(const TableFile& model, const TableStyle& style, std::string name,
                         std::function<void(Bytes)> append)
    : module_(model.module_),
      name_(std::move(name)),
      append_(std::move(append)),
      writer_(nullptr, module_.calls_.destroy) {
  Owned<ArrowSchema> schema = export_field(style.root);
  Owned<ArrowSchema> stated_schema = export_field(style.stated_root);
  const module_abi::Writing writing{
      style.kind,  model.reader_.get(),  schema.get(),         stated_schema.get(), style.codec,
      style.level, style.sorting.data(), style.sorting.size(), try_append,          this};
  module_abi::Object* writer = nullptr;
  check(module_.calls_.create(module_.context_.get(), &writing, &writer));
  writer_.reset(writer);
}

bool TableWriter::try_append(void* self, const void* bytes, std::uint64_t size) noexcept {
  TableWriter& writer = *static_cast<TableWriter*>(self);
  if (writer.is_abandoned_ || writer.failure_) return false;
  try {
    writer.append_({static_cast<const u8*>(bytes), size});
  } catch (...) {
    writer.failure_ = std::current_exception();
  }
  return !writer.failure_;
}

void TableWriter::check(int code) {
  if (failure_) std::rethrow_exception(failure_);
  module_.check(code, name_, "write");
}

void TableWriter::write(Owned<ArrowArray> batch) {
  check(module_.calls_.write(writer_.get(), batch.get()));
}
void TableWriter::end_group() { check(module_.calls_.end_group(writer_.get())); }
void TableWriter::finish() { check(module_.calls_.finish(writer_.get())); }

}  // namespace gpusort
