#include "check/field_keys.hpp"

#include <charconv>
#include <sstream>
#include <stdexcept>
#include <string_view>

#include "gpusort/text.hpp"

namespace gpusort::bench {

std::vector<FieldKey> parse_field_keys(const std::string& list) {
  std::vector<FieldKey> keys;
  std::istringstream stream(list);
  for (std::string key; std::getline(stream, key, ',');) {
    std::size_t field = 0;
    const std::string_view rest(std::from_chars(key.data(), key.data() + key.size(), field).ptr);
    if (field == 0 || !(rest.empty() || rest == "n" || rest == "r" || rest == "nr")) {
      throw std::invalid_argument("'" + printable(key) + "' is not a key; see --help");
    }
    keys.push_back({field, rest.starts_with('n'), rest.ends_with('r')});
  }
  return keys;
}

}  // namespace gpusort::bench
