#include "core/mesh/fitted.h"

#include "core/geometry/mass_properties.h"

namespace kiln {
namespace {

// A later candidate must be smaller by this factor, so that rounding cannot tilt a fit off the mesh's own axes.
constexpr double kClearlySmaller = 1 - 1e-5;

struct Ball {
  Vec3 centre;
  double radius = kInfinity;
};

Vec3 farthest_from(const Vec3& centre, std::span<const Vec3> points) {
  return *std::ranges::max_element(points, {}, [&](const Vec3& point) { return length_squared(point - centre); });
}

// The centre of the smallest sphere through one to four points. Not finite if they are degenerate.
Vec3 circumcentre(std::span<const Vec3> points) {
  if (points.size() <= 2) return (points.front() + points.back()) * 0.5;
  const Vec3 u = points[1] - points[0], v = points[2] - points[0];
  const Vec3 w = points.size() == 4 ? points[3] - points[0] : cross(u, v);
  const Vec3 heights{length_squared(u) / 2, length_squared(v) / 2, points.size() == 4 ? length_squared(w) / 2 : 0};
  return points[0] + transposed_times(inverse(Mat3{u, v, w}), heights);
}

// At most four points hold the ball. The farthest outsider joins them, and every subset with it is tried.
Ball smallest_ball(std::span<const Vec3> points) {
  std::vector<Vec3> support{points[0]};
  for (Ball ball{points[0], 0};;) {
    const Vec3 outsider = farthest_from(ball.centre, points);
    std::vector<Vec3> all = support;
    all.push_back(outsider);
    Ball next;
    for (unsigned subset = 0; subset < std::min(15U, 1U << (all.size() - 1)); ++subset) {
      std::vector<Vec3> chosen{outsider};
      for (std::size_t i = 0; i + 1 < all.size(); ++i) {
        if (subset >> i & 1) chosen.push_back(all[i]);
      }
      const Vec3 centre = circumcentre(chosen);
      const double radius = length(farthest_from(centre, all) - centre);
      if (!(radius < next.radius)) continue;
      next = {centre, radius};
      support = chosen;
    }
    if (next.radius <= ball.radius) return {ball.centre, length(outsider - ball.centre)};
    ball = next;
  }
}

std::vector<Vec3> seen_from(const Quat& frame, std::span<const Vec3> points) {
  std::vector<Vec3> local;
  local.reserve(points.size());
  for (const Vec3& point : points) local.push_back(unrotate(frame, point));
  return local;
}

// The normals of the largest faces, largest first.
std::vector<Vec3> main_normals(const ConvexHull& hull, std::size_t count) {
  std::vector<std::pair<double, std::size_t>> by_area;
  for (std::size_t face = 0; face < hull.face_normals.size(); ++face) {
    const auto polygon = hull.face_vertices[face];
    const Vec3& first = hull.vertices[polygon[0]];
    double area = 0;
    for (std::size_t i = 2; i < polygon.size(); ++i) {
      area += length(cross(hull.vertices[polygon[i - 1]] - first, hull.vertices[polygon[i]] - first));
    }
    by_area.emplace_back(-area, face);
  }
  std::ranges::sort(by_area);
  std::vector<Vec3> normals;
  for (std::size_t i = 0; i < std::min(count, by_area.size()); ++i)
    normals.push_back(hull.face_normals[by_area[i].second]);
  return normals;
}

// Frames whose y axis is a likely axis of the shape: its own axes, its principal axes and its largest faces' normals.
std::vector<Quat> likely_frames(const ConvexHull& hull) {
  const Mat3 principal = to_matrix(principal_axes(enclosed_mass_properties(triangulate(hull)).inertia).rotation);
  std::vector<Vec3> axes{kUnitY, kUnitX, kUnitZ};
  for (const Vec3& normal : main_normals(hull, 12)) axes.push_back(normal);
  axes.insert(axes.end(), {principal.x, principal.y, principal.z});
  std::vector<Quat> frames;
  frames.reserve(axes.size());
  for (const Vec3& axis : axes) frames.push_back(rotation_between(kUnitY, axis.y < 0 ? -axis : axis));
  return frames;
}

// Keeps the smallest of the parts that it is offered.
class Smallest {
 public:
  void offer(const Primitive& primitive, const Quat& frame, const Vec3& centre_in_frame) {
    const Part part{primitive, {rotate(frame, centre_in_frame), frame}};
    const double volume = mass_properties({{part}}).volume;
    if (volume >= volume_ * kClearlySmaller) return;
    volume_ = volume;
    part_ = part;
  }
  const Part& part() const { return part_; }

 private:
  double volume_ = kInfinity;
  Part part_;
};

Ball smallest_circle_about_y(std::vector<Vec3> points) {
  for (Vec3& point : points) point.y = 0;
  return smallest_ball(points);
}

}  // namespace

Part fit_box(const ConvexHull& hull) {
  Smallest best;
  const auto try_frame = [&](const Quat& frame) {
    const Aabb bounds = bounds_of(seen_from(frame, hull.vertices));
    best.offer(Box{bounds.size() * 0.5}, frame, bounds.centre());
  };
  const std::vector<Vec3> normals = main_normals(hull, 24);
  for (const Quat& frame : likely_frames(hull)) {
    try_frame(frame);
    const Vec3 y = rotate(frame, kUnitY);
    for (const Vec3& normal : normals) {
      if (length(cross(normal, y)) < 0.1) continue;
      const Vec3 z = normalized(cross(normal, y));
      try_frame(to_quat({cross(y, z), y, z}));
    }
  }
  // A rounded shape has no face to lay the box against, so the best is then turned in ever finer steps.
  for (int halvings = 0; halvings < 24; ++halvings) {
    const double radians = std::ldexp(0.2, -halvings / 3);
    for (const Vec3& axis : {kUnitX, kUnitY, kUnitZ, -kUnitX, -kUnitY, -kUnitZ}) {
      try_frame(normalized(best.part().pose.rotation * about_axis(axis, radians)));
    }
  }
  return best.part();
}

Part fit_sphere(const ConvexHull& hull) {
  const Ball ball = smallest_ball(hull.vertices);
  return {Sphere{ball.radius}, {ball.centre}};
}

Part fit_cylinder(const ConvexHull& hull) {
  Smallest best;
  for (const Quat& frame : likely_frames(hull)) {
    const std::vector<Vec3> points = seen_from(frame, hull.vertices);
    const Ball circle = smallest_circle_about_y(points);
    const Aabb bounds = bounds_of(points);
    best.offer(Cylinder{circle.radius, bounds.size().y / 2}, frame, circle.centre + kUnitY * bounds.centre().y);
  }
  return best.part();
}

Part fit_capsule(const ConvexHull& hull) {
  Smallest best;
  const Part sphere = fit_sphere(hull);
  best.offer(sphere.primitive, {}, sphere.pose.position);
  for (const Quat& frame : likely_frames(hull)) {
    const std::vector<Vec3> points = seen_from(frame, hull.vertices);
    const Ball circle = smallest_circle_about_y(points);
    for (const double widening : {1.0, 1.02, 1.05, 1.1, 1.2, 1.4}) {  // a wider capsule can be shorter
      const double radius = circle.radius * widening;
      double top = -kInfinity, bottom = kInfinity;  // the centres of the caps
      for (const Vec3& point : points) {
        const double off_axis = length_squared(reject(point - circle.centre, kUnitY));
        const double under_cap = std::sqrt(std::max(0.0, square(radius) - off_axis));
        top = std::max(top, point.y - under_cap);
        bottom = std::min(bottom, point.y + under_cap);
      }
      const Vec3 centre = circle.centre + kUnitY * ((top + bottom) / 2);
      if (top > bottom) best.offer(Capsule{radius, (top - bottom) / 2}, frame, centre);
    }
  }
  return best.part();
}

}  // namespace kiln
