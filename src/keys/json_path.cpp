#include "keys/json_path.hpp"

#include <charconv>
#include <cstring>
#include <string>

#include "base/errors.hpp"
#include "gpusort/text.hpp"

namespace gpusort {
namespace {

class PathParser {
 public:
  PathParser(std::vector<u32>& table, std::string_view text)
      : table_(table), text_(text), rest_(text) {}

  void parse() {
    if (take('.') && rest_.empty()) return;
    for (bool is_first = true; is_first || !rest_.empty(); is_first = false) {
      if (take('[')) {
        take('"') ? parse_quoted_name() : parse_index();
        require(take(']'));
      } else {
        require(is_first || take('.'));
        parse_name();
      }
    }
  }

 private:
  void require(bool is_met) const {
    if (is_met) return;
    throw_invalid_argument('\'' + printable(text_) +
                           "' is no path; write one like user.id or tags[0], and a name with a dot "
                           "or a bracket as [\"a.b\"]");
  }

  bool take(char byte) {
    if (!rest_.starts_with(byte)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void parse_name() {
    const std::string_view name = rest_.substr(0, rest_.find_first_of(".["));
    require(!name.empty());
    rest_.remove_prefix(name.size());
    add_name(name);
  }

  void parse_quoted_name() {
    std::size_t end = 0;
    while (end < rest_.size() && rest_[end] != '"') end += rest_[end] == '\\' ? 2 : 1;
    require(end < rest_.size());
    const std::string spelled = std::string(rest_.substr(0, end)).append(kReadSlack, '\0');
    rest_.remove_prefix(end + 1);
    add_name(text_of(JsonString({as_bytes(spelled).data(), static_cast<u32>(end)})));
  }

  void parse_index() {
    u32 index = 0;
    const auto [end, failure] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), index);
    require(failure == std::errc{} && index < JsonPath::kEnd - JsonPath::kIndex);
    rest_.remove_prefix(end - rest_.data());
    table_.push_back(JsonPath::kIndex + index);
  }

  void add_name(std::string_view name) {
    require(name.size() < JsonPath::kIndex);
    table_.push_back(static_cast<u32>(name.size()));
    const std::size_t start = table_.size();
    table_.resize(start + ceil_div(name.size(), sizeof(u32)));
    std::memcpy(table_.data() + start, name.data(), name.size());
  }

  std::vector<u32>& table_;
  const std::string_view text_;
  std::string_view rest_;
};

}  // namespace

void append_json_path(std::vector<u32>& table, std::string_view text) {
  PathParser(table, text).parse();
  table.push_back(JsonPath::kEnd);
}

}  // namespace gpusort
