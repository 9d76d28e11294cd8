#pragma once

#include <map>
#include <span>

#include "core/scene/spec/common.h"

namespace kiln {

// Gives each name of a collision group one bit.
class CollisionGroups {
 public:
  // Starts from those of an earlier scene, which must outlive this, so that each keeps its bit.
  void adopt(std::span<const std::string> names);
  std::vector<std::string> names() const { return {names_.begin(), names_.end()}; }  // by bit

  // Every object's groups are declared before any filter is applied, so that a misspelt name can be caught.
  void declare(const spec::CollisionFilter& filter);

  // A group that no scene can name, known by its owner and a number.
  std::uint64_t unnamed(const void* owner, std::uint32_t number, const spec::Origin& place);

  template <class Object>
  void apply(const spec::CollisionFilter& filter, Object& object) const {
    if (filter.groups.given()) object.groups = bits_of(*filter.groups);
    if (filter.collides_with.given()) object.collides_with = bits_of(*filter.collides_with);
  }

 private:
  std::uint64_t bits_of(const spec::Names& names) const;

  std::uint64_t add(std::string_view name, const spec::Origin& place);

  std::vector<std::string_view> names_{"default"};
  std::map<std::pair<const void*, std::uint32_t>, std::uint64_t> unnamed_;
};

}  // namespace kiln
