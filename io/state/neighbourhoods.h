// A state holds no contacts of deformables, so what each may be resting on is told by bounds.
#pragma once

#include "core/scene/deformables.h"
#include "core/scene/stored_state.h"

namespace kiln {

class Neighbourhoods {
 public:
  // The scene must outlive this.
  Neighbourhoods(const SceneDescription& scene, const StoredState& state);

  std::vector<BodyId> bodies_near(const Aabb& box) const;  // by rising id

  // Of a stored deformable, and of the bodies and the stored deformables that are near it or that it is pinned to.
  std::string digest(std::uint32_t item) const;

 private:
  struct Neighbour {
    Aabb box;
    std::string digest;
  };

  const SceneDescription& scene_;
  std::vector<Neighbour> bodies_, items_;
};

}  // namespace kiln
