// Divides flat cracks into small, even triangles.
#pragma once

#include "core/mesh/piece.h"

namespace kiln {

double area_of(const Piece& surface, const Piece::Face& face);

// About how many triangles of this width the cut faces make, counting both sides; and the width that makes so many.
double triangles_of_width(const Piece& surface, double width);
double width_for_triangles(const Piece& surface, double triangles);

// Adds vertices along the edges of the cut faces, for all the faces that have those edges, and within the cut faces.
// Returns the triangles by face, and none for a face that is not cut.
std::vector<std::vector<Triangle>> divide_cut_faces(Piece& surface, double width);

}  // namespace kiln
