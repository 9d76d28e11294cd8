// A state holds no contacts of deformables or liquids, so what each may be resting on is told by bounds.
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

  // Of the bodies and the stored deformables that are near a box.
  std::string digest_near(const Aabb& box) const;

  void wake_bodies_near(const Aabb& box, StoredState& state) const;

 private:
  struct Neighbour {
    Aabb box;
    std::string digest;
  };

  std::string digest_of(const Aabb& box, std::span<const Pin> pins) const;

  const SceneDescription& scene_;
  std::vector<Neighbour> bodies_, items_;
};

}  // namespace kiln
