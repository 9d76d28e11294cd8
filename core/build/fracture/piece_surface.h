// The render meshes of fractured pieces.
#pragma once

#include "core/build/fracture/rough/rough_cracks.h"
#include "core/mesh/attribute_transfer.h"

namespace kiln {

class PieceSurfaces {
 public:
  // `whole` is what is shown of the solid before it is cut. If it has no UVs, it is given some.
  PieceSurfaces(const Shape& whole, std::uint32_t inner_material);

  // In the frame of the whole. The old faces keep their attributes. The new ones lie in the `walls` of the piece's
  // cell, and are mapped flat, with as much texture to an area as the old have on average.
  RenderMesh of(const SolidComponent& piece, std::span<const CuttingPlane> walls) const;
  RenderMesh of(const RoughShard& piece) const;

 private:
  // `facings` are by cut triangle, and `normals` by its corners. With no normals, each is flat.
  RenderMesh of(const SolidComponent& piece, std::span<const Vec3> facings, std::span<const Vec3> normals) const;

  AttributeTransfer transfer_;
  std::uint32_t inner_material_;
  std::vector<double> uv_scales_;  // by UV set: texture widths in a unit of length
};

}  // namespace kiln
