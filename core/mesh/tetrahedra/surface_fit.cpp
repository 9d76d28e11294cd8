// Each point in turn takes a step down the sum of three costs:
// - 1 / quality^2 for each of its tetrahedra;
// - its mean square distance from the tangent planes of the samples that are nearest to it. Planes that differ draw a
//   point into the edge or the corner where they meet;
// - area (1 - cos angle) for each of its outer faces and the surface's normal, which opens the lattice's steps out
//   rather than folding them over.
#include "core/mesh/tetrahedra/surface_fit.h"

#include <utility>

#include "core/geometry/bvh.h"
#include "core/mesh/tetrahedra/peeling.h"

namespace kiln {
namespace {

// The constants are chosen as trades between the fit, the shape of the tetrahedra and time.
constexpr double kLeastQuality = 0.2;
constexpr int kFitRounds = 12, kIterationsInARound = 2, kMostPeelings = 3;
constexpr double kPlaneWeight = 400;  // the cost of being one cell away, once it has risen over the first rounds
constexpr double kFacingWeight = 20;  // of a square cell that stands at right angles to the surface

// Finds the nearest of some points that faces the same way as a given one.
class FacingPoints {
 public:
  explicit FacingPoints(std::span<const SurfaceSample> points) : points_(points) {
    std::vector<Aabb> boxes;
    boxes.reserve(points.size());
    for (const SurfaceSample& sample : points) boxes.push_back({sample.point, sample.point});
    tree_.build(boxes);
  }

  std::uint32_t nearest(const SurfaceSample& to, double within, double least_cosine = 0) const {
    std::uint32_t found = kNone;
    double least = square(within);
    tree_.query([&](const Aabb& box) { return distance_squared(box, to.point) < least; },
                [&](std::uint32_t index) {
                  if (dot(points_[index].normal, to.normal) <= least_cosine) return;
                  found = index;
                  least = length_squared(points_[index].point - to.point);
                });
    return found;
  }

 private:
  std::span<const SurfaceSample> points_;
  Bvh tree_;
};

// A quadric, as in Garland and Heckbert 1997, "Surface Simplification Using Quadric Error Metrics": the sum of the
// square distances from some planes is x' squares x - 2 x' offsets, and a constant.
struct Planes {
  Mat3 squares;
  Vec3 offsets;
  double count = 0;

  void add(const SurfaceSample& sample, double lift) {
    squares = squares + outer(sample.normal, sample.normal);
    offsets += sample.normal * (dot(sample.normal, sample.point) + lift);
    ++count;
  }
};

class SurfaceFit {
 public:
  SurfaceFit(std::span<const SurfaceSample> samples, SolidMesh& mesh)
      : samples_(samples),
        sample_tree_(samples),
        mesh_(mesh),
        around_(mesh.points.size()),
        faces_at_(mesh.points.size()) {
    boundary_ = boundary_of(mesh.tetrahedra);
    for (std::uint32_t face = 0; face < boundary_.size(); ++face) {
      for (const std::uint32_t point : boundary_[face]) faces_at_[point].push_back(face);
    }
    for (const Tetrahedron& at : mesh.tetrahedra) {
      const std::array<Triangle, 4> faces = faces_of(at);
      for (int i = 0; i < 4; ++i) around_[at[i]].push_back({faces[i][0], faces[i][2], faces[i][1]});
    }
  }

  void run() {
    for (int round = 0; round < kFitRounds; ++round) {
      const std::vector<Vec3> before = mesh_.points;
      const std::vector<Planes> planes = assign_planes();
      assign_normals();
      plane_weight_ = kPlaneWeight * std::min(1.0, square(2.0 * (round + 1) / kFitRounds));
      for (int iteration = 0; iteration < kIterationsInARound; ++iteration) {
        for (std::uint32_t point = 0; point < planes.size(); ++point) improve(point, planes[point]);
      }
      undo_crossings(before);
      if (round < kFitRounds / 2) continue;
      const double shortfall = (mesh_.wanted_volume - volume_of(mesh_)) / surface_area({mesh_.points, boundary_});
      lift_ = std::clamp(lift_ + shortfall, -0.1 * mesh_.cell_size, 0.1 * mesh_.cell_size);
    }
  }

 private:
  std::vector<Planes> assign_planes() const {
    std::vector<SurfaceSample> outer(mesh_.points.size());  // an inner point has no normal, and so faces nothing
    for (std::size_t point = 0; point < outer.size(); ++point) outer[point].point = mesh_.points[point];
    for (const auto& [a, b, c] : boundary_) {
      const Vec3 area = cross(mesh_.points[b] - mesh_.points[a], mesh_.points[c] - mesh_.points[a]);
      for (const std::uint32_t point : {a, b, c}) outer[point].normal += area;
    }
    const double reach = 1.5 * mesh_.cell_size;
    const FacingPoints outer_tree(outer);
    std::vector<Planes> planes(outer.size());
    for (const SurfaceSample& sample : samples_) {
      if (const std::uint32_t point = outer_tree.nearest(sample, reach); point != kNone)
        planes[point].add(sample, lift_);
    }
    for (std::size_t point = 0; point < outer.size(); ++point) {
      if (planes[point].count > 0 || outer[point].normal == Vec3{}) continue;
      if (const std::uint32_t near = sample_tree_.nearest(outer[point], reach); near != kNone)
        planes[point].add(samples_[near], lift_);
    }
    return planes;
  }

  void assign_normals() {
    wanted_normals_.clear();
    for (const auto& [a, b, c] : boundary_) {
      const Vec3 &p = mesh_.points[a], &q = mesh_.points[b], &r = mesh_.points[c];
      const Vec3 own = normalized(cross(q - p, r - p));
      const std::uint32_t near = sample_tree_.nearest({(p + q + r) / 3, own}, 1.5 * mesh_.cell_size, -0.7);
      wanted_normals_.push_back(near == kNone ? own : samples_[near].normal);
    }
  }

  // Takes back the moves that made faces cross, and then those that only made sense along with them.
  void undo_crossings(const std::vector<Vec3>& before) {
    for (bool undid = true; undid;) {
      undid = false;
      const auto undo = [&](const auto& points) {
        for (const std::uint32_t point : points)
          undid |= std::exchange(mesh_.points[point], before[point]) != before[point];
      };
      const TriangleMesh skin{mesh_.points, boundary_};
      SurfaceIndex(skin).for_each_crossing([&](std::uint32_t a, std::uint32_t b) {
        undo(boundary_[a]);
        undo(boundary_[b]);
      });
      for (const Tetrahedron& at : mesh_.tetrahedra) {
        if (quality_of(corners_of(at, mesh_.points)) < std::min(kLeastQuality, quality_of(corners_of(at, before))))
          undo(at);
      }
    }
  }

  // The side of an outer face that is across from the point.
  std::pair<Vec3, Vec3> far_side(std::uint32_t face, std::uint32_t point) const {
    const Triangle& at = boundary_[face];
    const auto own = std::ranges::find(at, point) - at.begin();
    return {mesh_.points[at[(own + 1) % 3]], mesh_.points[at[(own + 2) % 3]]};
  }

  TetrahedronCorners with_tip(const Triangle& base, const Vec3& tip) const {
    return {mesh_.points[base[0]], mesh_.points[base[1]], mesh_.points[base[2]], tip};
  }

  double shape_cost(std::uint32_t point, const Vec3& place) const {
    double sum = 0;
    for (const Triangle& base : around_[point]) {
      const double quality = quality_of(with_tip(base, place));
      if (!(quality > 0)) return kInfinity;
      sum += 1 / square(quality);
    }
    for (const std::uint32_t face : faces_at_[point]) {
      const auto [a, b] = far_side(face, point);
      const Vec3 area = cross(a - place, b - place) / 2;
      sum += kFacingWeight * (length(area) - dot(area, wanted_normals_[face])) / square(mesh_.cell_size);
    }
    return sum;
  }

  // A Newton step with the convex part of the second derivative, halved until the cost falls.
  void improve(std::uint32_t point, const Planes& planes) {
    const Vec3 from = mesh_.points[point];
    const double weight = planes.count > 0 ? plane_weight_ / (planes.count * square(mesh_.cell_size)) : 0;
    const Vec3 plane_slope = (planes.squares * from - planes.offsets) * (2 * weight);
    Vec3 slope = plane_slope;
    Mat3 curvature = planes.squares * (2 * weight);
    for (const Triangle& base : around_[point]) {
      const TetrahedronCorners p = with_tip(base, from);
      double squares = 0;
      for (int i = 0; i < 3; ++i) squares += length_squared(p[i] - from) + length_squared(p[i] - p[(i + 1) % 3]);
      const double cost = 1 / square(quality_of(p));  // a constant times squares^3 / volume^2
      const Vec3 log_volume_slope = cross(p[1] - p[0], p[2] - p[0]) / (6 * volume_of(p));
      slope += ((from * 3 - p[0] - p[1] - p[2]) * (6 / squares) - log_volume_slope * 2) * cost;
      curvature = curvature + (kIdentity * (18 / squares) + outer(log_volume_slope, log_volume_slope) * 3) * cost;
    }
    for (const std::uint32_t face : faces_at_[point]) {
      const auto [a, b] = far_side(face, point);
      const Vec3 twice_area = cross(a - from, b - from);
      const double scale = kFacingWeight / (2 * square(mesh_.cell_size));
      slope += cross(normalized(twice_area) - wanted_normals_[face], b - a) * scale;
      curvature = curvature + kIdentity * (scale * length_squared(b - a) / length(twice_area));
    }
    const double before = shape_cost(point, from);
    Vec3 step = inverse(curvature) * -slope;
    for (int attempt = 0; attempt < 6; ++attempt, step *= 0.5) {
      const double plane_change = dot(plane_slope, step) + weight * dot(step, planes.squares * step);
      if (shape_cost(point, from + step) + plane_change < before) {
        mesh_.points[point] = from + step;
        return;
      }
    }
  }

  std::span<const SurfaceSample> samples_;
  FacingPoints sample_tree_;
  SolidMesh& mesh_;
  std::vector<Triangle> boundary_;
  std::vector<std::vector<Triangle>> around_;         // by point: the faces across from it, wound towards it
  std::vector<std::vector<std::uint32_t>> faces_at_;  // by point, into the boundary
  std::vector<Vec3> wanted_normals_;                  // by outer face
  double plane_weight_ = 0;
  double lift_ = 0;  // of all planes along their normals, which makes up the volume
};

bool fits_already(const SurfaceIndex& surface, const SolidMesh& mesh) {
  const double tolerance = 1e-6 * mesh.cell_size;
  return std::ranges::all_of(boundary_of(mesh.tetrahedra), [&](const Triangle& face) {
    const Vec3 middle = (mesh.points[face[0]] + mesh.points[face[1]] + mesh.points[face[2]]) / 3;
    return surface.distance(middle, 2 * tolerance) < tolerance;
  });
}

}  // namespace

void fit_to_surface(std::span<const SurfaceSample> samples, const SurfaceIndex& surface, SolidMesh& mesh) {
  if (fits_already(surface, mesh)) return;
  SurfaceFit(samples, mesh).run();
  for (int pass = 0; pass < kMostPeelings && peel_flat_tetrahedra(mesh); ++pass) SurfaceFit(samples, mesh).run();
}

}  // namespace kiln
