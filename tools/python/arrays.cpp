#include "arrays.hpp"

namespace gpusort::python {

/// DLPack's DLManagedTensor.
struct ManagedTensor {
  enum Code : std::uint8_t { kSigned, kUnsigned, kFloat, kBrainFloat = 4, kBool = 6 };

  void* data;
  std::int32_t device_type;
  std::int32_t device;
  std::int32_t dimensions;
  Code code;
  std::uint8_t bits;
  std::uint16_t lanes;
  std::int64_t* shape;
  std::int64_t* strides;
  std::uint64_t offset;
  void* manager;
  void (*deleter)(ManagedTensor*);
};

Tensor::Tensor(py::capsule capsule) {
  auto* tensor = static_cast<ManagedTensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"));
  if (tensor == nullptr) throw py::error_already_set();
  capsule.set_name("used_dltensor");
  managed_.reset(tensor, [](ManagedTensor* self) {
    if (self->deleter != nullptr) self->deleter(self);
  });
  if (tensor->dimensions != 1) throw py::value_error("the array must have one dimension");
  if (tensor->strides != nullptr && tensor->strides[0] != 1 && size() > 1)
    throw py::value_error("the array must be contiguous");
}

std::uintptr_t Tensor::address() const {
  return reinterpret_cast<std::uintptr_t>(managed_->data) + managed_->offset;
}

std::uint64_t Tensor::size() const { return managed_->shape[0]; }

std::string Tensor::type() const {
  const std::string bits = std::to_string(managed_->bits);
  if (managed_->lanes == 1) {
    switch (managed_->code) {
      case ManagedTensor::kSigned: return 'i' + bits;
      case ManagedTensor::kBool:
      case ManagedTensor::kUnsigned: return 'u' + bits;
      case ManagedTensor::kFloat: return 'f' + bits;
      case ManagedTensor::kBrainFloat: return "bf" + bits;
    }
  }
  throw py::type_error("the array must hold booleans, integers or floats");
}

std::uint64_t sort_memory(Job& job, Memory source, Memory target, bool is_on_gpu) {
  // NOLINTBEGIN(performance-no-int-to-ptr): Python has addresses as numbers.
  const auto* from = reinterpret_cast<const std::byte*>(source.address);
  auto* to = reinterpret_cast<std::byte*>(target.address);
  // NOLINTEND(performance-no-int-to-ptr)
  return job.run([&] {
    Sorter sorter(job.command().layout(), Options(job.options()).set_input_size(source.bytes));
    is_on_gpu ? sorter.push_device(from, source.bytes) : sorter.push({from, source.bytes});
    sorter.finish();
    const auto pull = [&](std::uint64_t done) {
      return is_on_gpu ? sorter.pull_device(to + done, target.bytes - done).bytes
                       : sorter.pull_into({to + done, target.bytes - done}).bytes().size();
    };
    std::uint64_t done = 0;
    while (const std::uint64_t bytes = pull(done)) done += bytes;
    return done;
  });
}

}  // namespace gpusort::python
