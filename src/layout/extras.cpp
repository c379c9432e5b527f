#include "layout/extras.hpp"

#include "base/errors.hpp"

namespace gpusort {
namespace {

void forbid(bool is_given, const std::string& message) {
  if (is_given) throw_invalid_argument(message);
}

/// The setting that asks for groups, if any does.
std::optional<Setting> group_setting(const Extras& extras) {
  if (extras.counts) return Setting::kCount;
  if (extras.is_unique) return Setting::kUnique;
  if (extras.per_group) return Setting::kPerGroup;
  if (extras.split.at_each_group) return Setting::kSplitGroups;
  return extras.group_keys ? std::optional(Setting::kGroupKeys) : std::nullopt;
}

std::string mention_split(const SplitRule& split) {
  return mention(split.rows    ? Setting::kSplitRows
                 : split.bytes ? Setting::kSplitSize
                               : Setting::kSplitGroups);
}

/// See GroupRule::parts.
u32 group_parts(const Extras& extras, const Schema& schema) {
  const u64 parts = schema.parts.size();
  if (!extras.group_keys) {
    // A line's own bytes only break the ties of its keys.
    const bool has_last_resort =
        schema.encoder == Encoder::kLine && parts > 0 && schema.slice.size > 0;
    return has_last_resort ? static_cast<u32>(parts) : GroupRule::kWholeKey;
  }
  const bool has_own_keys = schema.format_id == Layout::Format::kCsv || extras.has_preset;
  forbid(extras.named_keys == 0 && !has_own_keys,
         mention(Setting::kGroupKeys) + " counts keys, and none is given");
  if (schema.groups.parts == GroupRule::kStatedSize) return GroupRule::kStatedSize;
  const u64 keys = *extras.group_keys;
  const u64 wanted = schema.key_ends.empty() ? keys : schema.key_ends[keys - 1];
  return wanted <= parts ? static_cast<u32>(wanted) : GroupRule::kWholeKey;
}

}  // namespace

void Extras::check() const {
  for (const auto& [number, setting] : {std::pair{group_keys, Setting::kGroupKeys},
                                        {per_group, Setting::kPerGroup},
                                        {split.rows, Setting::kSplitRows},
                                        {split.bytes, Setting::kSplitSize}})
    forbid(number == 0U, mention(setting) + " must be 1 or more");

  if (shuffles) {
    const std::string start =
        mention(Setting::kShuffle) + " takes no keys, and so does not go with ";
    forbid(named_keys > (has_inherent_key ? 1 : 0),
           start + mention(Setting::kKey) + ", " + mention(Setting::kLineKey) +
               " or an order such as " + mention(Setting::kLineKey, "n"));
    forbid(has_preset, start + mention(Setting::kPreset) + "; " + mention(Setting::kHeaderPrefix) +
                           " keeps a header on top");
    forbid(reverses, start + mention(Setting::kReverse));
    if (const std::optional<Setting> setting = group_setting(*this))
      forbid(true, start + mention(*setting));
    forbid(argsorts, start + mention(Setting::kArgsort));
  }
  forbid(argsorts && counts, mention(Setting::kArgsort) +
                                 " writes only numbers of records, and so does not go with " +
                                 mention(Setting::kCount));
  forbid(split.at_each_group && (split.rows || split.bytes),
         mention(Setting::kSplitGroups) +
             " names each file after its group, and so does not go with " + mention_split(split));

  const std::string droppers = mention(Setting::kUnique) + ", " + mention(Setting::kCount) +
                               " or " + mention(Setting::kPerGroup);
  forbid(per_group > 1U && (is_unique || counts),
         mention(counts ? Setting::kCount : Setting::kUnique) +
             " keeps one record of each group, and so does not go with " +
             mention(Setting::kPerGroup));
  forbid(keeps_last && !drops_records(), mention(Setting::kKeepLast) + " needs " + droppers);
  forbid(group_keys && !drops_records() && !split.splits(),
         mention(Setting::kGroupKeys) + " needs " + droppers + ", or an output that is split");
  forbid(named_keys > 0 && group_keys > named_keys, mention(Setting::kGroupKeys) +
                                                        " counts more keys than the " +
                                                        std::to_string(named_keys) + " given");
}

void Extras::check_use(Use use, bool verifies) const {
  const auto refuse = [](bool is_given, const std::string& what,
                         const std::string& other_and_reason) {
    forbid(is_given, what + " does not go with " + other_and_reason);
  };
  refuse(argsorts && verifies, mention(Setting::kArgsort),
         mention(Setting::kVerify) + ", which needs the records in the output");
  if (use == Use::kMerge || use == Use::kCheck) {
    const std::string reason = std::string(use == Use::kMerge ? "a merge" : "a check") +
                               ", which only compares neighbours; sort instead";
    refuse(shuffles, mention(Setting::kShuffle), reason);
    refuse(argsorts, mention(Setting::kArgsort), reason);
    refuse(per_group > 1U, mention(Setting::kPerGroup), reason);
    refuse(split.splits(), mention_split(split), reason);
  } else if (use == Use::kSteps) {
    refuse(argsorts, mention(Setting::kArgsort),
           "steps, since no task knows how many records come before its share");
  } else if (use == Use::kSorter) {
    refuse(split.splits(), mention_split(split),
           "a Sorter or an Arrow stream, which write no files");
  }
}

void Extras::apply_to(Schema& schema) const {
  if (shuffles) {
    schema.parts.clear();
    schema.slice = {};
  }
  schema.tag = shuffles ? Tag::kShuffle : argsorts ? Tag::kBinaryNumber : Tag::kNone;
  if (!group_setting(*this)) {
    schema.groups = {};
    return;
  }
  schema.groups = {.parts = group_parts(*this, schema),
                   .kept = per_group.value_or(drops_records() ? 1 : kUnlimited),
                   .keeps_last = keeps_last,
                   .counts = counts};
}

}  // namespace gpusort
