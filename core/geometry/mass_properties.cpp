#include "core/geometry/mass_properties.h"

#include "core/geometry/united_shape.h"

namespace kiln {
namespace {

constexpr double trace(const Mat3& m) { return m.x.x + m.y.y + m.z.z; }

// From the second moment, the integral of r r'. Summing the other two entries, not subtracting from the trace, keeps
// the small moment of a thin rod accurate.
constexpr Mat3 inertia_from_second_moment(const Mat3& m) {
  return {{m.y.y + m.z.z, -m.x.y, -m.x.z}, {-m.x.y, m.x.x + m.z.z, -m.y.z}, {-m.x.z, -m.y.z, m.x.x + m.y.y}};
}

// Sums a piece for each triangle. A uniform simplex of n corners, volume v and corner sum s has the first moment
// v s / n and the second moment v (s s' + the sum of p p' over its corners) / (n (n + 1)). The pieces are the triangles
// themselves (n = 3), or the tetrahedra that they make with the middle of the mesh (n = 4).
template <typename Weigh>
MassProperties sum_simplices(const TriangleMesh& mesh, double corners, double divisor, const Weigh& weigh) {
  const Vec3 origin = bounds_of(mesh.vertices).centre();
  double total = 0;
  Vec3 first;
  Mat3 second;
  for (const Triangle& triangle : mesh.triangles) {
    const Vec3 a = mesh.vertices[triangle[0]] - origin, b = mesh.vertices[triangle[1]] - origin,
               c = mesh.vertices[triangle[2]] - origin, sum = a + b + c;
    const double weight = weigh(a, cross(b - a, c - a));
    total += weight;
    first += sum * weight;
    second = second + (outer(sum, sum) + outer(a, a) + outer(b, b) + outer(c, c)) * weight;
  }
  if (total == 0) return {.centre = origin};
  const double volume = total / divisor;
  const Vec3 centre = first / (total * corners);
  second = second * (1 / (divisor * corners * (corners + 1))) - outer(centre, centre) * volume;
  return {volume, origin + centre, inertia_from_second_moment(second)};
}

MassProperties shell_properties(const TriangleMesh& mesh, double thickness) {
  return sum_simplices(mesh, 3, 2, [&](const Vec3&, const Vec3& normal) { return length(normal) * thickness; });
}

MassProperties about_y(double volume, double across, double along) {
  return {volume, {}, diagonal({across, along, across})};
}

MassProperties properties_of(const Plane&) { return {}; }

MassProperties properties_of(const Sphere& sphere) {
  const double r2 = square(sphere.radius), volume = 4 * kPi / 3 * r2 * sphere.radius;
  return about_y(volume, 0.4 * volume * r2, 0.4 * volume * r2);
}

MassProperties properties_of(const Box& box) {
  const Vec3& half = box.half_size;
  const double volume = 8 * half.x * half.y * half.z;
  return {volume, {}, inertia_from_second_moment(diagonal(times(half, half))) * (volume / 3)};
}

MassProperties properties_of(const Cylinder& cylinder) {
  const double r2 = square(cylinder.radius), volume = 2 * kPi * r2 * cylinder.half_height;
  return about_y(volume, volume * (r2 / 4 + square(cylinder.half_height) / 3), volume * r2 / 2);
}

// Sums of discs, whose radius runs from a to b.
MassProperties properties_of(const Cone& cone) {
  const double a = cone.radius, b = cone.top_radius, h = cone.half_height;
  const double volume = 2 * kPi * h * (a * a + a * b + b * b) / 3;
  const double centre = kPi * h * h * (b * b - a * a) / 3 / volume;
  const double along = kPi * h * (square(a * a) + a * b * (a * a + a * b + b * b) + square(b * b)) / 5;
  const double spread = 2 * kPi * h * h * h * (2 * a * a + a * b + 2 * b * b) / 15;  // of y squared
  MassProperties properties = about_y(volume, along / 2 + spread - volume * centre * centre, along);
  properties.centre.y = centre;
  return properties;
}

MassProperties properties_of(const Capsule& capsule) {
  const double r = capsule.radius, h = capsule.half_length;
  const MassProperties tube = properties_of(Cylinder{r, h}), caps = properties_of(Sphere{r});
  const double caps_moved_out = caps.volume * (h * h + 0.75 * h * r);  // a cap's centre of mass is 3r/8 from its base
  return about_y(tube.volume + caps.volume, tube.inertia.x.x + caps.inertia.x.x + caps_moved_out,
                 tube.inertia.y.y + caps.inertia.y.y);
}

MassProperties properties_of(const Hull& hull) {
  return hull.mass ? *hull.mass : enclosed_mass_properties(triangulate(*hull.hull));
}

MassProperties properties_of(const Mesh& primitive) {
  if (const double thickness = shell_thickness(primitive); thickness > 0)
    return shell_properties(*primitive.mesh, thickness);
  const MassProperties solid = enclosed_mass_properties(*primitive.mesh);
  const double sign = !primitive.solid && solid.volume < 0 ? -1 : 1;
  return {solid.volume * sign, solid.centre, solid.inertia * sign};
}

MassProperties properties_of(const Part& part) {
  const MassProperties own = std::visit([](const auto& primitive) { return properties_of(primitive); }, part.primitive);
  const Mat3 rotation = to_matrix(part.pose.rotation);
  return {own.volume, to_parent(part.pose, own.centre), turned_tensor(own.inertia, rotation)};
}

}  // namespace

MassProperties enclosed_mass_properties(const TriangleMesh& mesh) {
  return sum_simplices(mesh, 4, 6, [](const Vec3& corner, const Vec3& normal) { return dot(corner, normal); });
}

double shell_thickness(const Mesh& part) {
  if (part.solid) return 0;
  const double area = surface_area(*part.mesh);
  const double thickness = kShellThickness * std::sqrt(area);
  if (!is_closed(*part.mesh)) return thickness;
  const bool is_doubled_sheet = std::abs(enclosed_mass_properties(*part.mesh).volume) < 1e-6 * area * thickness;
  return is_doubled_sheet ? thickness : 0;
}

MassProperties mass_properties(const Shape& shape) {
  // Round parts that share a surface are out by about 2 / segments^2 where their facets do not line up.
  constexpr int kSegments = 96;
  const std::optional<Shape> whole = united(shape, kSegments);
  return summed_mass_properties(whole ? *whole : shape);
}

MassProperties summed_mass_properties(const Shape& shape) {
  std::vector<MassProperties> parts;
  parts.reserve(shape.parts.size());
  for (const Part& part : shape.parts) parts.push_back(properties_of(part));
  if (parts.size() == 1) return parts[0];

  MassProperties whole;
  for (const MassProperties& part : parts) {
    whole.volume += part.volume;
    whole.centre += part.centre * part.volume;
  }
  if (whole.volume == 0) return {};
  whole.centre = whole.centre / whole.volume;
  for (const MassProperties& part : parts) {
    const Vec3 arm = part.centre - whole.centre;
    whole.inertia = whole.inertia + part.inertia + inertia_from_second_moment(outer(arm, arm)) * part.volume;
  }
  return whole;
}

// The Jacobi eigenvalue method: each rotation about one axis clears the entry that couples the other two.
PrincipalAxes principal_axes(const Mat3& inertia) {
  constexpr int kMaxTurns = 64;  // convergence is quadratic, and takes about ten
  const double negligible = 2e-14 * std::abs(trace(inertia));
  Quat rotation;
  Mat3 m = inertia;
  for (int turn = 0; turn < kMaxTurns; ++turn) {
    const Vec3 coupling{m.y.z, m.z.x, m.x.y};
    const int axis = largest_axis(abs(coupling)), p = (axis + 1) % 3, q = (axis + 2) % 3;
    if (std::abs(coupling[axis]) <= negligible) break;
    const double cot_double = (m.column(p)[p] - m.column(q)[q]) / (2 * coupling[axis]);
    const double tangent = (cot_double < 0 ? -1 : 1) / (std::abs(cot_double) + std::sqrt(square(cot_double) + 1));
    Vec3 half_tangent;
    half_tangent[axis] = tangent / (1 + std::sqrt(1 + square(tangent)));
    rotation = normalized(rotation * make_quat(half_tangent, 1));
    const Mat3 axes = to_matrix(rotation);
    m = transposed(axes) * inertia * axes;
  }
  return {{m.x.x, m.y.y, m.z.z}, rotation};
}

}  // namespace kiln
