// The materials and collision filters of a file with physics.
#pragma once

#include <set>

#include "core/build/stages.h"
#include "core/scene/physics_file.h"

namespace kiln {

// The index in the scene of each of the file's materials. They meet each other as the file's format says.
std::vector<std::uint32_t> add_materials(const PhysicsFile& file, MaterialTable& materials, SceneDescription& scene);

// Gives a collision group to each kind of filter that keeps something apart. Whatever is not of the file collides with
// all of them.
class FilterGroups {
 public:
  FilterGroups(const PhysicsFile& file, CollisionGroups& groups, const spec::Origin& place);

  // The same for filters that act alike.
  std::uint32_t kind_of(std::uint32_t filter) const;
  void apply(std::uint32_t filter, BodyDescription& body) const;

 private:
  struct Group {
    std::uint32_t kind = kNone;
    std::uint64_t bit = 0, passes = 0;
  };

  std::map<std::uint32_t, Group> by_filter_;
};

}  // namespace kiln
