// The folder that the tasks of a sort share. docs/formats.md describes it.
#pragma once

#include <optional>
#include <string>

#include "cluster/receipts.hpp"

namespace gpusort {

/// Returns `stem` and `number` as a name such as "part-00007".
[[nodiscard]] std::string numbered(const char* stem, u64 number);
/// The inverse of `numbered`. Returns nothing for any other name.
[[nodiscard]] std::optional<u64> number_in(std::string_view name, const char* stem);

/// The suffixes of the files that go with a receipt.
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

[[nodiscard]] inline Named<PartReceipt> part_receipt(u64 part) { return {numbered("runs-", part)}; }
[[nodiscard]] inline Named<SlicingReceipt> slicing_receipt() { return {"slicing"}; }
[[nodiscard]] inline Named<SliceReceipt> slice_receipt(u64 slice) {
  return {numbered("slice-", slice)};
}
[[nodiscard]] inline Named<JoinReceipt> join_receipt() { return {"joined"}; }
[[nodiscard]] inline Named<CopyReceipt> copy_receipt() { return {"copying"}; }
[[nodiscard]] inline Named<EndReceipt> end_receipt() { return {"finished"}; }

/// The work folder, as one task sees it. It takes no lock: a receipt is published atomically by a
/// hard link, and the first link wins. Each sort's files are in a subfolder named by the sort's
/// token, so a late task of one sort cannot harm another.
class WorkFolder {
 public:
  /// Finds the latest sort. It creates nothing.
  explicit WorkFolder(std::string root);

  [[nodiscard]] const std::string& root() const { return root_; }
  /// The current sort's receipt, or nothing if that sort has not begun.
  [[nodiscard]] const std::optional<SortReceipt>& sort() const { return sort_; }
  /// Moves on to the next sort number, whose sort has not begun.
  void move_on();
  /// Begins the sort as `proposed`, unless another task was first, and creates the folder for its
  /// files.
  void begin(SortReceipt proposed);
  /// The sort before this one, if it was left unfinished for this one to take its place.
  [[nodiscard]] std::optional<WorkFolder> replaced() const;
  /// Whether the sort has been removed since it was found. Another may have taken its number.
  [[nodiscard]] bool is_given_up() const;

  /// The folder to remove in order to abandon the sort.
  [[nodiscard]] std::string home() const { return home_of(number_); }
  /// The folder of the sort's files, or the path of one file in it. `path`, `find` and `publish`
  /// need a sort that has begun.
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string path(const std::string& name) const { return path_ + '/' + name; }

  template <class Receipt>
  [[nodiscard]] std::optional<Receipt> find(const Named<Receipt>& receipt) const {
    return find_in<Receipt>(path_, receipt.name);
  }

  /// Links `proposed`, durably, unless another task was first. Returns the receipt that won.
  template <class Receipt>
  Receipt propose(const Named<Receipt>& receipt, Receipt proposed) const {
    return propose_in(path_, receipt.name, std::move(proposed));
  }

  /// Removes all earlier sorts, and all files of this one except its SortReceipt and EndReceipt.
  /// Failures to remove are ignored.
  void clear() const;

  /// Throws `kInvalidArgument` with the folder's name in front.
  [[noreturn]] void refuse(const std::string& reason) const;

 private:
  template <class Receipt>
  [[nodiscard]] std::optional<Receipt> find_in(const std::string& folder,
                                               const std::string& name) const {
    std::optional<Receipt> found;
    read(folder, name, [&](Bytes packet) { found = decode_receipt<Receipt>(packet); });
    return found;
  }

  template <class Receipt>
  Receipt propose_in(const std::string& folder, const std::string& name, Receipt proposed) const {
    link(folder, name, encode_receipt(std::move(proposed)));
    std::optional<Receipt> found = find_in<Receipt>(folder, name);
    if (!found) refuse(name + " was removed while this step ran; run it again");
    return std::move(*found);
  }

  [[nodiscard]] std::string home_of(u64 number) const;
  /// The numbers of the sorts that have a folder.
  [[nodiscard]] std::vector<u64> numbers() const;
  void enter(SortReceipt sort);
  /// Calls `use` unless the receipt is missing.
  void read(const std::string& folder, const std::string& name,
            const std::function<void(Bytes)>& use) const;
  static void link(const std::string& folder, const std::string& name, Bytes packet);

  const std::string root_;
  u64 number_ = 1;
  std::optional<SortReceipt> sort_;
  std::string path_;
};

}  // namespace gpusort
