#include "core/build/collision_groups.h"

#include <algorithm>

namespace kiln {

std::uint64_t CollisionGroups::add(std::string_view name, const spec::Origin& place) {
  if (names_.size() == 64) place.fail("there are more groups than the limit of 64, default included");
  names_.push_back(name);
  return std::uint64_t{1} << (names_.size() - 1);
}

void CollisionGroups::adopt(std::span<const std::string> names) {
  if (!names.empty()) names_.assign(names.begin(), names.end());
}

void CollisionGroups::declare(const spec::CollisionFilter& filter) {
  for (const spec::Name& name : *filter.groups) {
    if (std::ranges::find(names_, name.text) == names_.end()) add(name.text, name.origin);
  }
}

std::uint64_t CollisionGroups::unnamed(const void* owner, std::uint32_t number, const spec::Origin& place) {
  std::uint64_t& bit = unnamed_[{owner, number}];
  if (bit == 0) bit = add(names_.front(), place);  // a name is looked for from the front, so this one is never found
  return bit;
}

std::uint64_t CollisionGroups::bits_of(const spec::Names& names) const {
  std::uint64_t bits = 0;
  for (const spec::Name& name : names) {
    const auto found = std::ranges::find(names_, name.text);
    if (found == names_.end()) {
      std::vector<std::string_view> known = names_;
      known.erase(std::remove(known.begin() + 1, known.end(), names_.front()), known.end());
      name.origin.fail("no body is in a group named " + in_quotes(name.text) + "; " + suggestion(name.text, known));
    }
    bits |= std::uint64_t{1} << (found - names_.begin());
  }
  return bits;
}

}  // namespace kiln
