// A shape in which no volume counts twice, for integrals over it.
#pragma once

#include <optional>

#include "core/geometry/shape.h"

namespace kiln {

// A part, or all the hulls of one decomposed mesh.
struct ShapeSolid {
  Part part;                    // for those hulls, the mesh itself
  std::span<const Part> parts;  // of the shape
};

std::vector<ShapeSolid> solids_of(const Shape& shape);

// Appends the part's triangles, in the frame of its shape. A round part gets `segments` around, a multiple of 4, and
// keeps its volume.
void add_facets(const Part& part, int segments, TriangleMesh& facets);

// Each group of parts and shells that overlap becomes one solid mesh, which is fit only to integrate over. Nothing is
// returned if none do. Round parts get at most `most_segments`, and fewer if there are many.
std::optional<Shape> united(const Shape& shape, int most_segments);

}  // namespace kiln
