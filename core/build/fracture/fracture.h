// Cuts a solid into pieces that fit together exactly.
#pragma once

#include <optional>

#include "core/base/ids.h"
#include "core/build/fracture/radial_cracks.h"
#include "core/build/fracture/rough/roughness.h"
#include "core/geometry/shape.h"

namespace kiln {

// A share of the seeds falls within `radius` of `point`, ever more densely towards it.
struct FractureFocus {
  Vec3 point;  // in the shape's frame
  double radius = 0;
  double share = 0.5;
};

struct FracturePattern {
  std::uint32_t cells = 1;
  std::uint64_t seed = 0;
  std::optional<FractureFocus> focus;
  std::uint32_t inner_material = kNone;
  bool keeps_pivot = false;  // otherwise a fragment's pivot is its centre of mass

  std::optional<PaneImpact> impact;  // makes the cracks radial, and not those between Voronoi cells
  std::optional<WoodGrain> grain;
  CrackRoughness roughness;  // of the render meshes alone
};

struct Fragment {
  std::uint32_t cell = 0;  // a cell has several fragments if the solid is concave there
  Vec3 pivot, centre;      // in the frame of the whole, whose axes it shares
  double volume = 0;
  Shape shape;    // one hull, a few, or a solid mesh, for each of the parts that overlap in it
  Shape display;  // one closed mesh, with its inner faces marked, and a render mesh
};

// In order of their cells. The shape's parts must be solid, finite and rigid, and round ones are cut as their
// tessellation. Throws InputError if no seed can be placed, or the roughness takes too many triangles.
// The pieces look as `display` does, or without one as the shape does.
std::vector<Fragment> fracture(const Shape& shape, const FracturePattern& pattern, const Shape& display = {});

}  // namespace kiln
