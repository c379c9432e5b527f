#include "streams.hpp"

#include <cerrno>

#include "gpusort/arrow_abi.h"

namespace gpusort::python {

constexpr const char* kStreamCapsule = "arrow_array_stream";

struct SortedStream::Shared {
  explicit Shared(std::shared_ptr<Job> own_job) : job(std::move(own_job)) {}
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;
  ~Shared() {
    if (stream.release != nullptr && !job->is_inherited()) stream.release(&stream);
  }

  std::shared_ptr<Job> job;
  std::optional<Activity> activity{std::in_place};  // Until the stream ends.
  ArrowArrayStream stream{};
  std::mutex mutex;
  bool has_reader = false;
};

struct SortedStream::Export {
  static Export& of(ArrowArrayStream* stream) {
    return *static_cast<Export*>(stream->private_data);
  }

  /// Passes a call on to the sort's own stream.
  template <class Call>
  int forward(bool reads, const Call& call) {
    if (shared->job->is_inherited()) return refuse(Job::kInherited);
    const std::lock_guard lock(shared->mutex);
    if (reads && !is_reader && shared->has_reader)
      return refuse("a sorted stream can be read only once");
    if (reads) is_reader = shared->has_reader = true;
    ArrowArrayStream* stream = &shared->stream;
    const int code = call(stream);
    if (code != 0) failure = stream->get_last_error(stream);
    return code;
  }

  int refuse(const char* reason) {
    failure = reason;
    return EINVAL;
  }

  std::shared_ptr<Shared> shared;
  bool is_reader = false;
  const char* failure = nullptr;
};

SortedStream::SortedStream(std::shared_ptr<Job> job, const py::capsule& source)
    : shared_(std::make_shared<Shared>(std::move(job))) {
  auto* input = static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(source.ptr(), kStreamCapsule));
  if (input == nullptr) throw py::error_already_set();
  Job& own = *shared_->job;
  stats_ = to_json(own.run(
      [&] { return sort_arrow(input, own.command().layout(), own.options(), &shared_->stream); }));
  own.drop_progress();  // A reader may hold the GIL, or outlive Python.
}

py::capsule SortedStream::export_stream() const {
  auto stream = std::make_unique<ArrowArrayStream>(ArrowArrayStream{
      .get_schema =
          [](ArrowArrayStream* self, ArrowSchema* schema) {
            return Export::of(self).forward(
                /*reads=*/false, [&](auto* own) { return own->get_schema(own, schema); });
          },
      .get_next =
          [](ArrowArrayStream* self, ArrowArray* array) {
            Export& own = Export::of(self);
            return own.forward(/*reads=*/true, [&](ArrowArrayStream* sorted) {
              const int code = sorted->get_next(sorted, array);
              if (code != 0 || array->release == nullptr) own.shared->activity.reset();
              return code;
            });
          },
      .get_last_error = [](ArrowArrayStream* self) { return Export::of(self).failure; },
      .release =
          [](ArrowArrayStream* self) {
            delete &Export::of(self);
            self->release = nullptr;
          },
      .private_data = new Export{shared_}});
  return {stream.release(), kStreamCapsule, [](void* pointer) {
            const std::unique_ptr<ArrowArrayStream> own(static_cast<ArrowArrayStream*>(pointer));
            if (own->release != nullptr) own->release(own.get());
          }};
}

}  // namespace gpusort::python
