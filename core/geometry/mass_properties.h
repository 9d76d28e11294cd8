#pragma once

#include "core/geometry/shape.h"

namespace kiln {

// At a density of 1, in the shape's frame.
struct MassProperties {
  double volume = 0;
  Vec3 centre;
  Mat3 inertia;  // about the centre
};

// Of the union of the parts and shells. Where none overlap it is their exact sum.
MassProperties mass_properties(const Shape& shape);

// Exact for each part, and the parts add up. A plane has no volume.
MassProperties summed_mass_properties(const Shape& shape);

// A soup counts as a solid if it is closed, and then this is 0. Otherwise it counts as a shell whose thickness is
// kShellThickness times the square root of its area.
double shell_thickness(const Mesh& part);

inline constexpr double kShellThickness = 0.01;  // a convention, since a mesh states no thickness

// Of what a closed mesh encloses. The volume is negative if the mesh is wound inward.
MassProperties enclosed_mass_properties(const TriangleMesh& mesh);

// inertia = R diagonal(moments) R', where R is `rotation`. It is the identity for a diagonal tensor.
struct PrincipalAxes {
  Vec3 moments;
  Quat rotation;
};

PrincipalAxes principal_axes(const Mat3& inertia);

}  // namespace kiln
