#include "core/forces/submerged.h"

namespace kiln {
namespace {

Submerged operator+(const Submerged& a, const Submerged& b) { return {a.volume + b.volume, a.moment + b.moment}; }
Submerged operator*(const Submerged& a, double k) { return {a.volume * k, a.moment * k}; }
Submerged moved(const Submerged& a, const Vec3& by) { return {a.volume, a.moment + by * a.volume}; }
Vec3 mirrored(const Vec3& v) { return {v.x, -v.y, v.z}; }

// Sums the cones from a point on the surface to the wet faces. The cut face's cone is flat, so it is never built (Catto
// 2006, "Exact Buoyancy for Polyhedra").
class WetFaces {
 public:
  WetFaces(const Vec3& normal, double level, const Vec3& near)
      : normal_(normal), apex_(near + normal * (level - dot(normal, near))) {}

  void add(const Vec3& a, const Vec3& b, const Vec3& c) {
    const std::array<Vec3, 3> corners{a - apex_, b - apex_, c - apex_};
    const Vec3 heights{dot(normal_, corners[0]), dot(normal_, corners[1]), dot(normal_, corners[2])};
    if (min_component(heights) >= 0) return;
    std::array<Vec3, 4> wet;
    int count = 0;
    for (int i = 2, j = 0; j < 3; i = j++) {
      if ((heights[i] < 0) != (heights[j] < 0)) {
        wet[count++] = corners[i] + (corners[j] - corners[i]) * (heights[i] / (heights[i] - heights[j]));
      }
      if (heights[j] < 0) wet[count++] = corners[j];
    }
    for (int i = 2; i < count; ++i) {
      const double volume = dot(wet[0], cross(wet[i - 1], wet[i])) / 6;
      sum_ = sum_ + Submerged{volume, (wet[0] + wet[i - 1] + wet[i]) * (volume / 4)};
    }
  }

  Submerged total() const { return moved(sum_, apex_); }

 private:
  Vec3 normal_, apex_;
  Submerged sum_;
};

// The integral of (1 - x^2)^(3/2) over the segment of the unit disc with this half angle.
double segment_cube_integral(double angle, double sine, double cosine) {
  return 3 * (angle - sine * cosine) / 8 - sine * sine * sine * cosine / 4;
}

// Integrals over the part x <= u of the unit disc, and their own integrals over u.
struct DiscSegment {
  double area, moment;
  double area_integral, u_area_integral, moment_integral;

  explicit DiscSegment(double u) {
    const double angle = math::acos(-u), sine = std::sqrt((1 - u) * (1 + u)), cube = sine * sine * sine;
    area = angle + u * sine;
    moment = -2 * cube / 3;
    moment_integral = -2 * segment_cube_integral(angle, sine, -u) / 3;
    area_integral = u * area - moment;
    u_area_integral = u * u * area / 2 - area / 8 + u * cube / 4;
  }
};

// The slices of a cylinder of radius 1 from y0 to y1, which the surface cuts at x = u0 to u1. `across` is x.
Submerged cut_slices(double y0, double y1, double u0, double u1, const Vec3& across) {
  const double height = y1 - y0, middle = (y0 + y1) / 2, change = u1 - u0, mean = (u0 + u1) / 2;
  if (std::abs(change) < 1e-4) {  // lying almost flat, the differences below lose their digits: Gauss's rule
    const double node = 0.5 / std::sqrt(3.0);
    Submerged sum;
    for (const double s : {-node, node}) {
      const DiscSegment slice(mean + s * change);
      sum = sum + Submerged{slice.area, across * slice.moment + kUnitY * (slice.area * (middle + s * height))};
    }
    return sum * (height / 2);
  }
  const DiscSegment first(u0), last(u1);
  const double area = last.area_integral - first.area_integral, stretch = height / change;
  const double along = middle * area + stretch * (last.u_area_integral - first.u_area_integral - mean * area);
  return Submerged{area, across * (last.moment_integral - first.moment_integral) + kUnitY * along} * stretch;
}

Submerged unit_cylinder(double half_height, const Vec3& normal, double level) {
  if (normal.y < 0) {
    const Submerged other_way_up = unit_cylinder(half_height, mirrored(normal), level);
    return {other_way_up.volume, mirrored(other_way_up.moment)};
  }
  const Vec3 radial{normal.x, 0, normal.z};
  const double lean = length(radial);
  // Slices are whole below `low` and dry above `high`.
  const auto height_where = [&](double rise) {
    return std::abs(rise) >= normal.y * half_height ? std::copysign(half_height, rise) : rise / normal.y;
  };
  const double low = height_where(level - lean), high = height_where(level + lean);
  const double whole = kPi * (low + half_height);
  const Submerged below{whole, kUnitY * (whole * (low - half_height) / 2)};
  if (high <= low) return below;
  const auto cut_at = [&](double y) { return std::clamp((level - normal.y * y) / lean, -1.0, 1.0); };
  return below + cut_slices(low, high, low > -half_height ? 1 : cut_at(low), high < half_height ? -1 : cut_at(high),
                            radial / lean);
}

// The half y >= 0 of the unit ball. Its wet part is bounded by the dome, whose area follows from the Gauss-Bonnet
// theorem, and by a segment each of the base and of the surface; the divergence theorem gives the rest.
Submerged unit_dome(const Vec3& normal, double level) {
  if (level <= -1) return {};
  if (level >= 1) return {2 * kPi / 3, kUnitY * (kPi / 4)};
  const double lean_squared = square(normal.x) + square(normal.z), cut_radius_squared = (1 - level) * (1 + level);
  const double half_chord = std::sqrt(std::max(0.0, lean_squared - square(level)));
  const double corner = math::atan2(half_chord, -normal.y);
  const double cut = math::atan2(half_chord, -level * normal.y), base = math::atan2(half_chord, -level);
  const double cut_sine = math::sin(cut), cut_cosine = math::cos(cut);
  const double dome_area = 2 * (kPi - corner + level * cut);
  const double cut_area = cut_radius_squared * (cut - cut_sine * cut_cosine);
  const Vec3 moment = kUnitY * segment_cube_integral(base, math::sin(base), math::cos(base)) -
                      normal * (square(cut_radius_squared) * segment_cube_integral(cut, cut_sine, cut_cosine));
  return {(dome_area + level * cut_area) / 3, moment * (2.0 / 3)};
}

Submerged scaled(const Submerged& unit, double radius) {
  return Submerged{unit.volume, unit.moment * radius} * (radius * radius * radius);
}

struct Cutter {
  Vec3 normal;
  double level = 0;

  Submerged operator()(const Plane& /*plane*/) const { return {}; }

  Submerged operator()(const Sphere& sphere) const {
    const double r = sphere.radius, depth = std::clamp(level + r, 0.0, 2 * r);
    return {kPi * square(depth) * (r - depth / 3), normal * (-kPi / 4 * square(depth * (2 * r - depth)))};
  }

  Submerged operator()(const Box& box) const {
    WetFaces faces(normal, level, {});
    const Mat3 half = diagonal(box.half_size);
    for (int axis = 0; axis < 3; ++axis) {
      for (const double side : {-1.0, 1.0}) {
        const Vec3 centre = half.column(axis) * side;
        const Vec3 u = half.column((axis + 1) % 3) * side, v = half.column((axis + 2) % 3);
        faces.add(centre - u - v, centre + u - v, centre + u + v);
        faces.add(centre - u - v, centre + u + v, centre - u + v);
      }
    }
    return faces.total();
  }

  Submerged operator()(const Cylinder& cylinder) const {
    const double r = cylinder.radius;
    return scaled(unit_cylinder(cylinder.half_height / r, normal, level / r), r);
  }

  Submerged operator()(const Capsule& capsule) const {
    const double r = capsule.radius, half = capsule.half_length / r, unit_level = level / r;
    const Submerged top = moved(unit_dome(normal, unit_level - normal.y * half), kUnitY * half);
    const Submerged bottom = moved(unit_dome(mirrored(normal), unit_level + normal.y * half), kUnitY * half);
    return scaled(unit_cylinder(half, normal, unit_level) + top + Submerged{bottom.volume, mirrored(bottom.moment)}, r);
  }

  // As a pyramid of the same volume. Its sides are counted from the steepest, so that it floats alike however it spins.
  Submerged operator()(const Cone& cone) const {
    constexpr int kSides = 48;
    const double cosine = math::cos_pi(2.0 / kSides), sine = math::sin_pi(2.0 / kSides);
    const Vec3 top = kUnitY * cone.half_height;
    WetFaces faces(normal, level, {});
    Vec3 from = normalized_or(reject(normal, kUnitY), kUnitX) * std::sqrt(2 * kPi / kSides / sine);
    for (int side = 0; side < kSides; ++side) {
      const Vec3 to = from * cosine + cross(kUnitY, from) * sine;
      const std::array low{from * cone.radius - top, to * cone.radius - top};
      const std::array high{from * cone.top_radius + top, to * cone.top_radius + top};
      faces.add(-top, low[1], low[0]);
      faces.add(low[0], low[1], high[1]);
      faces.add(low[0], high[1], high[0]);
      faces.add(top, high[0], high[1]);
      from = to;
    }
    return faces.total();
  }

  Submerged operator()(const Hull& hull) const {
    const std::vector<Vec3>& vertices = hull.hull->vertices;
    WetFaces faces(normal, level, vertices.front());
    for (std::size_t face = 0; face < hull.hull->face_normals.size(); ++face) {
      const auto corners = hull.hull->face_vertices[face];
      for (std::size_t i = 2; i < corners.size(); ++i) {
        faces.add(vertices[corners[0]], vertices[corners[i - 1]], vertices[corners[i]]);
      }
    }
    return faces.total();
  }

  Submerged operator()(const Mesh& mesh) const {
    if (!mesh.solid) return {};
    const std::vector<Vec3>& vertices = mesh.mesh->vertices;
    WetFaces faces(normal, level, vertices.front());
    for (const auto& [a, b, c] : mesh.mesh->triangles) faces.add(vertices[a], vertices[b], vertices[c]);
    return faces.total();
  }
};

}  // namespace

Submerged submerged_part(const Primitive& primitive, const Vec3& normal, double level) {
  return std::visit(Cutter{normal, level}, primitive);
}

}  // namespace kiln
