#pragma once

#include "core/mesh/piece.h"

namespace kiln {

// A connected component of a solid.
struct SolidComponent {
  TriangleMesh mesh;                // closed
  std::uint32_t cut_triangles = 0;  // so many at the end lie in faces that a cut opened
  std::vector<std::uint32_t>
      faces;  // by triangle: a number for the flat face that it is in. Those of one come together
};

// A cavity goes with the component around it. What has no more than `least_volume` is left out.
std::vector<SolidComponent> components_of(const Piece& piece, double least_volume);

}  // namespace kiln
