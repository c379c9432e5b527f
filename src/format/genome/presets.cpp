#include "format/genome/presets.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <sstream>
#include <tuple>

namespace gpusort {
namespace {

using Lines = GenomePreset::Lines;

/// The text that follows `start` in `line`, up to any of `ends`.
std::string_view between(std::string_view line, std::string_view start, std::string_view ends) {
  const std::size_t at = line.find(start);
  if (at == std::string_view::npos) return {};
  line.remove_prefix(at + start.size());
  return line.substr(0, line.find_first_of(ends));
}

std::string_view vcf_sequence(std::string_view line) {
  if (!line.starts_with("##contig=<")) return {};
  return between(line, line.starts_with("##contig=<ID=") ? "<ID=" : ",ID=", ",>");
}

std::string_view sam_sequence(std::string_view line) {
  return line.starts_with("@SQ\t") ? between(line, "\tSN:", "\t") : std::string_view();
}

std::string_view pairs_sequence(std::string_view line) {
  return line.starts_with("#chromsize: ") ? between(line, " ", " \t") : std::string_view();
}

std::string_view vcf_fact(std::string_view line) {
  if (line.starts_with("#CHROM")) return line;
  return vcf_sequence(line).empty() ? std::string_view() : between(line, "length=", ",>");
}

std::string_view sam_fact(std::string_view line) {
  if (line.starts_with("@RG\t")) return between(line, "\tSM:", "\t");
  return sam_sequence(line).empty() ? std::string_view() : between(line, "\tLN:", "\t");
}

std::string_view pairs_fact(std::string_view line) {
  return line.starts_with("#columns:") || line.starts_with("#chromsize:") ? line
                                                                          : std::string_view();
}

/// In SAM, "sorted" means in the order of the @SQ lines, so those follow the list too.
void order_sam_sequences(Lines& header, const std::vector<std::string>& order) {
  std::map<std::string_view, std::size_t> ranks;
  for (const std::string& name : order) ranks.emplace(name, ranks.size());
  const auto is_sequence = [](const std::string& line) { return !sam_sequence(line).empty(); };
  Lines sequences;
  std::ranges::copy_if(header, std::back_inserter(sequences), is_sequence);
  std::ranges::sort(sequences, {}, [&](const std::string& line) {
    const auto found = ranks.find(sam_sequence(line));
    return std::tuple(found != ranks.end() ? found->second : ranks.size(), sam_sequence(line),
                      std::string_view(line));
  });
  auto next = sequences.begin();
  for (std::string& line : header) {
    if (is_sequence(line)) line = *next++;
  }
}

void mark_sam_sorted(Lines& header, const std::vector<std::string>& order) {
  if (!header.front().starts_with("@HD")) header.insert(header.begin(), "@HD\tVN:1.6");
  std::istringstream tags(header.front().substr(3));
  std::string line = "@HD";
  bool has_order = false;
  for (std::string tag; std::getline(tags, tag, '\t');) {
    if (tag.empty() || tag.starts_with("GO:") || tag.starts_with("SS:")) continue;
    has_order = has_order || tag.starts_with("SO:");
    line += '\t' + (tag.starts_with("SO:") ? "SO:coordinate" : tag);
  }
  header.front() = line + (has_order ? "" : "\tSO:coordinate");
  if (!order.empty()) order_sam_sequences(header, order);
}

void mark_pairs_sorted(Lines& header, const std::vector<std::string>& /*order*/) {
  auto line = std::ranges::find_if(
      header, [](const std::string& text) { return text.starts_with("#sorted:"); });
  if (line == header.end())
    line = header.emplace(header.begin() + (header.front().starts_with("##") ? 1 : 0));
  *line = "#sorted: chr1-chr2-pos1-pos2";
}

}  // namespace

const GenomePreset& preset_of(Layout::Preset id) {
  // In the order of Layout::Preset.
  static const std::array<GenomePreset, 5> presets = {{
      {.name = "BED",
       .prefixes = {"#", "track ", "track\t", "browser ", "browser\t"},
       .keys = {{"chrom", 0, false}, {"chromStart", 1, true}}},
      {.name = "VCF",
       .prefixes = {"#"},
       .keys = {{"CHROM", 0, false}, {"POS", 1, true}},
       .sequence_in = vcf_sequence,
       .follows_header = true,
       .fact_in = vcf_fact},
      {.name = "GFF",
       .prefixes = {"#", "track ", "browser "},
       .keys = {{"seqid", 0, false}, {"start", 3, true}}},
      {.name = "SAM",
       .prefixes = {"@"},
       .keys = {{"RNAME", 2, false}, {"POS", 3, true}},
       .last_names = {"*"},
       .sequence_in = sam_sequence,
       .follows_header = true,
       .fact_in = sam_fact,
       .mark_sorted = mark_sam_sorted},
      {.name = "pairs",
       .prefixes = {"#"},
       .keys = {{"chr1", 1, false}, {"chr2", 3, false}, {"pos1", 2, true}, {"pos2", 4, true}},
       .sequence_in = pairs_sequence,
       .fact_in = pairs_fact,
       .mark_sorted = mark_pairs_sorted},
  }};
  return presets.at(static_cast<std::size_t>(id));
}

}  // namespace gpusort
