#include "cluster/work_folder.hpp"

#include <fcntl.h>

#include <algorithm>
#include <charconv>

#include "base/errors.hpp"
#include "gpusort/text.hpp"
#include "io/draft_file.hpp"
#include "io/folder.hpp"

namespace gpusort {
namespace {

constexpr const char* kSortStem = "gpusort-";
constexpr const char* kSortName = "sort";

/// Makes an NFS client forget which names it has found missing there.
void refresh(const std::string& folder) { std::ignore = try_open_folder(folder); }

}  // namespace

std::string numbered(const char* stem, u64 number) {
  constexpr std::size_t kDigits = 5;
  const std::string digits = std::to_string(number);
  return stem + std::string(kDigits - std::min(kDigits, digits.size()), '0') + digits;
}

std::optional<u64> number_in(std::string_view name, const char* stem) {
  u64 number = 0;
  const std::string_view digits = name.substr(std::min(name.size(), std::string_view(stem).size()));
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return name == numbered(stem, number) ? std::optional(number) : std::nullopt;
}

WorkFolder::WorkFolder(std::string root) : root_(std::move(root)) {
  if (root_.empty()) throw Error(ErrorCode::kInvalidArgument, "the work folder has no name");
  for (const u64 number : numbers()) {
    if (number > number_ && status_if_present(home_of(number) + '/' + kSortName)) number_ = number;
  }
  refresh(home());
  if (std::optional<SortReceipt> sort = find_in<SortReceipt>(home(), kSortName))
    enter(std::move(*sort));
}

void WorkFolder::enter(SortReceipt sort) {
  path_ = home() + '/' + std::to_string(sort.identity.token);
  sort_ = std::move(sort);
  refresh(path_);
}

void WorkFolder::move_on() {
  ++number_;
  sort_.reset();
  path_.clear();
}

void WorkFolder::begin(SortReceipt proposed) {
  if (!sort_) {
    create_folder(home());
    if (const std::optional<File> folder = try_open_folder(home())) sync_way_to(*folder);
    enter(propose_in(home(), kSortName, std::move(proposed)));
  }
  create_folder(path_);
  sync_folder(home());
}

std::optional<WorkFolder> WorkFolder::replaced() const {
  if (!sort_ || number_ == 1) return std::nullopt;
  WorkFolder earlier = *this;
  --earlier.number_;
  std::optional<SortReceipt> sort = find_in<SortReceipt>(earlier.home(), kSortName);
  if (!sort) return std::nullopt;
  earlier.enter(std::move(*sort));
  return earlier.find(end_receipt()) ? std::nullopt : std::optional(earlier);
}

bool WorkFolder::is_given_up() const {
  if (!sort_) return false;
  const std::optional<SortReceipt> now = find_in<SortReceipt>(home(), kSortName);
  return !now || now->identity.token != sort_->identity.token;
}

std::string WorkFolder::home_of(u64 number) const {
  return root_ + (root_.ends_with('/') ? "" : "/") + numbered(kSortStem, number);
}

std::vector<u64> WorkFolder::numbers() const {
  std::vector<u64> found;
  for (const std::string& name : names_in(root_)) {
    if (const std::optional<u64> number = number_in(name, kSortStem)) found.push_back(*number);
  }
  return found;
}

void WorkFolder::read(const std::string& folder, const std::string& name,
                      const std::function<void(Bytes)>& use) const {
  const std::optional<File> file = File::open_if_present(folder + '/' + name);
  if (!file) return;
  try {
    u64 offset = 0;
    use(read_packet(*file, file->status().st_size, offset));
  } catch (const Error& failure) {
    if (failure.code() == ErrorCode::kInvalidArgument) refuse(message_of(failure));
    if (failure.code() != ErrorCode::kCorruption) throw;
    const std::string lost = name == kSortName ? folder : file->name();
    throw Error(failure.code(), printable(file->name()) + ": the file is damaged; remove " +
                                    printable(lost) + ", and run the steps again");
  }
}

void WorkFolder::link(const std::string& folder, const std::string& name, Bytes packet) {
  DraftFile draft(folder, 0600);
  PacketLog log(draft.file().duplicate(), kUnlimited);
  log.append(packet);
  log.flush();
  draft.link_as(folder + '/' + name, /*sync=*/true);
}

void WorkFolder::clear() const {
  for (const std::string& name : names_in(path())) {
    if (name != end_receipt().name) try_remove_all(path(name));
  }
  for (const u64 number : numbers()) {
    if (number < number_) try_remove_all(home_of(number));
  }
}

void WorkFolder::refuse(const std::string& reason) const {
  throw Error(ErrorCode::kInvalidArgument, printable(root_) + ": " + reason);
}

}  // namespace gpusort
