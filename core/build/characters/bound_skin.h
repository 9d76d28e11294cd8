// A figure's skeleton and meshes in the one pose in which they were bound to each other.
#pragma once

#include "core/build/characters/figure.h"

namespace kiln {

// Bones are numbered here by their places in `nodes`. All is in the frame of the figure's mover.
struct BoundSkeleton {
  struct Skin {
    RenderMesh mesh;
    std::vector<SkinWeights> weights;  // by vertex, of those numbers
  };

  std::vector<std::uint32_t> nodes;    // in the file, in the order of its skin
  std::vector<std::string> names;      // distinct
  std::vector<std::uint32_t> parents;  // the nearest bone above each, or kNone
  std::vector<std::uint32_t> order;    // parents first
  std::vector<Skin> skins;             // one for each of the figure's nodes

  std::vector<std::uint32_t> bone_at;  // by node of the file: it or the nearest bone above it, or kNone
  std::vector<Affine> binds;           // by node of the file

  const Vec3& head(std::uint32_t bone) const { return binds[nodes[bone]].offset; }
};

// A mesh with no skin follows the bone above it.
BoundSkeleton bound_skeleton(const Figure& figure);

}  // namespace kiln
