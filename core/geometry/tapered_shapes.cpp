#include "core/geometry/tapered_shapes.h"

namespace kiln {

Shape cone_shape(double radius, double top_radius, double half_height) {
  if (radius == top_radius) return {{{Cylinder{radius, half_height}}}};
  return {{{Cone{radius, top_radius, half_height}}}};
}

Shape capsule_shape(double radius, double top_radius, double half_length) {
  if (radius == top_radius && half_length > 0) return {{{Capsule{radius, half_length}}}};
  const Part bottom{Sphere{radius}, {kUnitY * (0 - half_length)}}, top{Sphere{top_radius}, {kUnitY * half_length}};
  if (std::abs(radius - top_radius) >= 2 * half_length) return {{radius < top_radius ? top : bottom}};

  // The cone is tangent to both balls, which it meets a little toward the smaller.
  const double sine = (radius - top_radius) / (2 * half_length), cosine = std::sqrt(1 - sine * sine);
  Shape shape{{{Cone{radius * cosine, top_radius * cosine, half_length * cosine * cosine},
                {kUnitY * ((radius + top_radius) * sine / 2)}}}};
  if (radius > 0) shape.parts.push_back(bottom);
  if (top_radius > 0) shape.parts.push_back(top);
  return shape;
}

Shape posed(Shape shape, const Pose& pose) {
  for (Part& part : shape.parts) part.pose = part.pose == Pose{} ? pose : pose * part.pose;
  return shape;
}

}  // namespace kiln
