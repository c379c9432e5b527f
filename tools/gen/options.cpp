#include "options.hpp"

#include <sched.h>

#include <array>
#include <boost/program_options.hpp>
#include <charconv>
#include <map>
#include <sstream>
#include <string_view>

#include "gpusort/error.hpp"
#include "gpusort/text.hpp"

namespace gpusort::gen {
namespace {

namespace po = boost::program_options;

constexpr std::uint64_t kMaxRecordSize = 16 << 20;
constexpr std::uint64_t kMaxThreads = 1024;

constexpr std::string_view kIntroduction =
    R"(Usage: gpusort-gen (--size SIZE | --count N) [OPTION]...
Write seeded test data. The same options always give the same bytes.

Examples:
  gpusort-gen --size 10GB -o records.dat
  gpusort-gen --type f32 --count 1000000 --distribution nearly-sorted -o floats.dat
  gpusort-gen --format bed --size 200M -o reads.bed
  gpusort-gen --format words --distribution zipf --size 1G | gpusort-ext -u

)";

constexpr auto kFormats = std::to_array<Choice<FormatMaker>>({
    {"records", make_records},
    {"lines", make_lines},
    {"bed", make_bed},
    {"pairs", make_pairs},
    {"csv", make_csv},
    {"events", make_events},
    {"urls", make_urls},
    {"words", make_words},
});

constexpr auto kTypes = std::to_array<Choice<ValueType>>({
    {"u8", {ValueType::Kind::kUnsigned, 1}},
    {"u16", {ValueType::Kind::kUnsigned, 2}},
    {"u32", {ValueType::Kind::kUnsigned, 4}},
    {"u64", {ValueType::Kind::kUnsigned, 8}},
    {"i8", {ValueType::Kind::kSigned, 1}},
    {"i16", {ValueType::Kind::kSigned, 2}},
    {"i32", {ValueType::Kind::kSigned, 4}},
    {"i64", {ValueType::Kind::kSigned, 8}},
    {"f32", {ValueType::Kind::kFloat, 4}},
    {"f64", {ValueType::Kind::kFloat, 8}},
});

[[noreturn]] void refuse(const std::string& message) {
  throw Error(ErrorCode::kInvalidArgument, message);
}

std::string names_of(const auto& choices) {
  std::string names;
  for (const auto& choice : choices) names.append(names.empty() ? "" : ", ").append(choice.name);
  return names;
}

auto choose(const std::string& flag, std::string_view name, const auto& choices) {
  for (const auto& choice : choices) {
    if (choice.name == name) return choice.value;
  }
  refuse("--" + flag + ": '" + printable(name) + "' is not one of " + names_of(choices));
}

std::uint64_t parse_number(const std::string& flag, const std::string& text, std::uint64_t least,
                           std::uint64_t most) {
  std::uint64_t number = 0;
  const char* const text_end = text.data() + text.size();
  const auto [end, failure] = std::from_chars(text.data(), text_end, number);
  if (failure != std::errc{} || end != text_end || number < least || number > most) {
    refuse("--" + flag + ": '" + printable(text) + "' is not a whole number from " +
           std::to_string(least) + " to " + std::to_string(most));
  }
  return number;
}

ValueType parse_type(std::string_view name) {
  const bool big_endian = name.size() > 2 && name.ends_with("be");
  ValueType type = choose("type", name.substr(0, name.size() - (big_endian ? 2 : 0)), kTypes);
  type.big_endian = big_endian;
  return type;
}

unsigned usable_cpus() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

po::options_description describe_flags() {
  po::options_description flags("Options", 100);
  const auto add = [&](const char* flag, const char* value, const std::string& meaning) {
    flags.add_options()(flag, po::value<std::string>()->value_name(value), meaning.c_str());
  };
  add("size", "SIZE", "as many whole records as fit SIZE, such as 512K, 1.5G or 10GB");
  add("count", "N", "N records");
  add("format", "FORMAT", names_of(kFormats) + " (default: records)");
  add("type", "TYPE", "an array of " + names_of(kTypes) + "; add 'be' for big-endian");
  add("record-size", "N", "bytes in a record, with its 10-byte key (default: 100)");
  flags.add_options()("compressible", "give records a payload that compresses well");
  add("distribution", "NAME", names_of(kDistributions) + " (default: uniform)");
  add("seed", "N", "another seed gives other data (default: 0)");
  add("parallel", "N", "threads (default: one for each usable CPU)");
  add("output,o", "FILE", "write to FILE (default: standard output)");
  flags.add_options()("help,h", "print this help");
  return flags;
}

/// The flags that were given, and their text.
class Flags {
 public:
  Flags(int argc, const char* const* argv) {
    const po::options_description known = describe_flags();
    constexpr int kStyle = po::command_line_style::default_style &
                           ~static_cast<int>(po::command_line_style::allow_guessing);
    try {
      const auto parsed = po::command_line_parser(argc, argv).options(known).style(kStyle).run();
      for (const po::option& flag : parsed.options) {
        const std::string text = flag.value.empty() ? "" : flag.value.front();
        if (flag.string_key.empty()) {
          refuse("unexpected argument '" + printable(text) + "'; name the output with -o");
        }
        given_[flag.string_key] = text;
      }
    } catch (const po::error& error) {
      refuse(printable(error.what()) + "; see --help");
    }
  }

  [[nodiscard]] bool has(const std::string& flag) const { return given_.contains(flag); }

  [[nodiscard]] std::string text(const std::string& flag, const std::string& otherwise = "") const {
    return has(flag) ? given_.at(flag) : otherwise;
  }

  [[nodiscard]] std::uint64_t number(const std::string& flag, std::uint64_t otherwise,
                                     std::uint64_t least = 0,
                                     std::uint64_t most = kUnlimited) const {
    return has(flag) ? parse_number(flag, text(flag), least, most) : otherwise;
  }

 private:
  std::map<std::string, std::string> given_;
};

Recipe read_recipe(const Flags& flags) {
  if (flags.has("size") == flags.has("count")) {
    refuse("say how much to write with either --size or --count; see --help");
  }
  if (flags.has("type") && flags.has("format")) refuse("give --type or --format, not both");

  Recipe recipe;
  recipe.make_format =
      flags.has("type") ? make_array : choose("format", flags.text("format", "records"), kFormats);
  for (const std::string flag : {"record-size", "compressible"}) {
    if (flags.has(flag) && recipe.make_format != make_records) {
      refuse("--" + flag + " applies only to --format records");
    }
  }
  recipe.distribution =
      choose("distribution", flags.text("distribution", "uniform"), kDistributions);
  recipe.seed = flags.number("seed", 0);
  recipe.count = flags.number("count", kUnlimited);
  if (flags.has("size")) recipe.size = parse_size(flags.text("size"));

  Shape& shape = recipe.shape;
  shape.shared_prefix = recipe.distribution == Distribution::kPrefix;
  shape.record_size = flags.number("record-size", shape.record_size, 1, kMaxRecordSize);
  shape.compressible = flags.has("compressible");
  if (flags.has("type")) shape.type = parse_type(flags.text("type"));
  return recipe;
}

}  // namespace

std::optional<Options> parse_options(int argc, const char* const* argv) {
  const Flags flags(argc, argv);
  if (flags.has("help")) return std::nullopt;
  return Options{
      .recipe = read_recipe(flags),
      .output = flags.text("output", "-"),
      .threads = static_cast<unsigned>(flags.number("parallel", usable_cpus(), 1, kMaxThreads)),
  };
}

std::string help() {
  std::ostringstream text;
  text << kIntroduction << describe_flags();
  return text.str();
}

}  // namespace gpusort::gen
