#include "faults/disk.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "faults/injector.hpp"

namespace gpusort::test {
namespace {

namespace fs = std::filesystem;

Disk* current = nullptr;

std::string path_of(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

}  // namespace

Disk::Disk(std::string root) : root_(std::move(root)) {
  sync_tree(/*with_files=*/true);
  current = this;
}

Disk::~Disk() { current = nullptr; }

void Disk::on_sync(int descriptor) {
  if (current == nullptr) return;
  const Exemption exemption;
  const std::lock_guard lock(current->mutex_);
  const std::string path = path_of(descriptor);
  if (fs::read_symlink(path).string().starts_with(current->root_)) current->sync(path);
}

void Disk::on_hole(int descriptor, u64 offset, u64 bytes) {
  if (current == nullptr) return;
  const Exemption exemption;
  const std::lock_guard lock(current->mutex_);
  std::string& synced = current->node_at(path_of(descriptor)).bytes;
  if (offset < synced.size())
    std::fill_n(&synced[offset], min_of(bytes, synced.size() - offset), 0);
}

Disk::Node& Disk::node_at(const std::string& path) {
  File pin = File::open(path, O_RDONLY);
  const struct stat status = pin.status();
  return nodes_.try_emplace(status.st_ino, Node{std::move(pin), status}).first->second;
}

void Disk::sync(const std::string& path) {
  Node& node = node_at(path);
  node.status = node.pin.status();
  if (S_ISDIR(node.status.st_mode)) {
    node.names.clear();
    for (const fs::path& entry : fs::directory_iterator(path))
      node.names[entry.filename()] = &node_at(entry);
  } else {
    const u64 size = node.status.st_size;
    node.bytes.resize(size);
    node.pin.read_at(0, {reinterpret_cast<u8*>(node.bytes.data()), size}, size);
  }
}

void Disk::sync_tree(bool with_files) {
  sync(root_);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root_)) {
    if (with_files || entry.is_directory()) sync(entry.path());
  }
}

void Disk::crash(Loss loss) {
  if (loss == Loss::kNothing) return;
  if (loss == Loss::kContents) sync_tree(/*with_files=*/false);
  for (const fs::path& entry : fs::directory_iterator(root_)) fs::remove_all(entry);
  restore(node_at(root_), root_);
  restored_.clear();
  nodes_.clear();
  sync_tree(/*with_files=*/true);
}

void Disk::restore(const Node& node, const std::string& path) {
  if (const auto [first, is_new] = restored_.emplace(&node, path); !is_new)
    return fs::create_hard_link(first->second, path);
  if (S_ISDIR(node.status.st_mode)) {
    fs::create_directory(path);
    for (const auto& [name, child] : node.names) restore(*child, fs::path(path) / name);
    return;
  }
  const File file = File::create(path, node.status.st_mode & ACCESSPERMS, "");
  file.write(as_bytes(node.bytes));
  const std::array times = {node.status.st_atim, node.status.st_mtim};
  ::futimens(file.descriptor(), times.data());
}

}  // namespace gpusort::test
