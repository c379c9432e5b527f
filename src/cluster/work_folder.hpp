// The folder that the tasks of a sort share. docs/formats.md describes it.
#pragma once

#include <optional>
#include <string>

#include "cluster/receipts.hpp"

namespace gpusort {

/// Such as "part-00007".
[[nodiscard]] std::string numbered(const char* stem, u64 number);
/// The number of such a name.
[[nodiscard]] std::optional<u64> number_in(std::string_view name, const char* stem);

/// For the files that go with a receipt.
inline constexpr const char* kDataSuffix = ".data";
inline constexpr const char* kIndexSuffix = ".index";

/// The name of a receipt, and its type.
template <class Receipt>
struct Named {
  std::string name;

  /// The name of a file that an attempt at this receipt makes.
  [[nodiscard]] std::string file(u64 attempt, const char* suffix) const {
    return name + '.' + std::to_string(attempt) + suffix;
  }
};

[[nodiscard]] inline Named<SortReceipt> sort_receipt() { return {"sort"}; }
[[nodiscard]] inline Named<PartReceipt> part_receipt(u64 part) { return {numbered("runs-", part)}; }
[[nodiscard]] inline Named<SlicingReceipt> slicing_receipt() { return {"slicing"}; }
[[nodiscard]] inline Named<SliceReceipt> slice_receipt(u64 slice) {
  return {numbered("slice-", slice)};
}
[[nodiscard]] inline Named<JoinReceipt> join_receipt() { return {"joined"}; }
[[nodiscard]] inline Named<CopyReceipt> copy_receipt() { return {"copying"}; }
[[nodiscard]] inline Named<EndReceipt> end_receipt() { return {"finished"}; }

/// It takes no lock. A receipt appears whole, by a link, and the first to be linked stays. Each
/// sort has a numbered folder of its own within, so that a late task of one cannot harm the next.
class WorkFolder {
 public:
  /// Finds the latest sort. It creates nothing.
  explicit WorkFolder(std::string root);

  /// From now on it stands for the sort after that.
  void move_on() { ++number_; }
  /// The sort's own folder, and a file in it.
  [[nodiscard]] std::string path() const { return path_of(number_); }
  [[nodiscard]] std::string path(const std::string& name) const { return path() + '/' + name; }

  template <class Receipt>
  [[nodiscard]] std::optional<Receipt> find(const Named<Receipt>& receipt) const {
    std::optional<Receipt> found;
    read(receipt.name, [&](Bytes frame) { found = decode_receipt<Receipt>(frame); });
    return found;
  }

  /// Publishes `proposed`, durably, unless another task was first. Returns the one that stays.
  template <class Receipt>
  Receipt publish(const Named<Receipt>& receipt, Receipt proposed) const {
    link(receipt.name, encode_receipt(std::move(proposed)));
    std::optional<Receipt> found = find(receipt);
    if (!found) refuse(receipt.name + " was removed while this step ran; run it again");
    return std::move(*found);
  }

  /// Removes all but the first and the last receipt, and all earlier sorts, as far as it can.
  void clear() const;

  /// Throws `kInvalidArgument` with the folder's name in front.
  [[noreturn]] void refuse(const std::string& reason) const;

 private:
  [[nodiscard]] std::string path_of(u64 number) const;
  /// The numbers of the sorts that have a folder.
  [[nodiscard]] std::vector<u64> numbers() const;
  /// Calls `use` unless the receipt is missing.
  void read(const std::string& name, const std::function<void(Bytes)>& use) const;
  void link(const std::string& name, Bytes frame) const;

  const std::string root_;
  u64 number_ = 1;
};

}  // namespace gpusort
