#include "gpu/nvcomp.hpp"

#include <dlfcn.h>

#include <optional>
#include <string>

#include "base/mention.hpp"
#include "gpu/chunk_compressor.hpp"
#include "gpusort/error.hpp"

namespace gpusort {
namespace {

std::optional<Nvcomp> load(const std::string& algorithm, int variant) {
  static void* const library = ::dlopen("libnvcomp.so.5", RTLD_LAZY);
  const auto bind = [&]<class Function>(Function*& function, const char* call) {
    const std::string name = "nvcompBatched" + algorithm + call;
    function = reinterpret_cast<Function*>(::dlsym(library, name.c_str()));
    return function != nullptr;
  };
  Nvcomp calls{.options = {variant}};
  const bool is_whole = library != nullptr &&
                        bind(calls.scratch_bytes, "CompressGetTempSizeAsync") &&
                        bind(calls.most_compressed_bytes, "CompressGetMaxOutputChunkSize") &&
                        bind(calls.compress, "CompressAsync") &&
                        bind(calls.decoding_scratch_bytes, "DecompressGetTempSizeAsync") &&
                        bind(calls.decompress, "DecompressAsync");
  return is_whole ? std::optional(calls) : std::nullopt;
}

}  // namespace

const Nvcomp* Nvcomp::find(Chunking::Algorithm algorithm) {
  constexpr int kMediumDeflate = 2;  // The fastest whose ratio is near that of gzip's usual level.
  static const std::optional<Nvcomp> zstd = load("Zstd", 0);
  static const std::optional<Nvcomp> deflate = load("Deflate", kMediumDeflate);
  const std::optional<Nvcomp>& calls = algorithm == Chunking::Algorithm::kZstd ? zstd : deflate;
  return calls ? &*calls : nullptr;
}

const Nvcomp* Nvcomp::find(Packing codec) {
  if (codec == Packing::kZstd) return find(Chunking::Algorithm::kZstd);
  static const std::optional<Nvcomp> ans = load("ANS", 0);
  return ans ? &*ans : nullptr;
}

bool has_nvcomp() {
  return Nvcomp::find(Chunking::Algorithm::kZstd) != nullptr &&
         Nvcomp::find(Chunking::Algorithm::kDeflate) != nullptr;
}

void check_nvcomp(int status) {
  if (status == 0) return;
  throw Error(ErrorCode::kGpu, "nvCOMP failed with status " + std::to_string(status),
              "use " + mention(Setting::kBackend, "cpu"));
}

}  // namespace gpusort
