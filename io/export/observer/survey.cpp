#include "io/export/observer/survey.h"

#include "core/math/elementary.h"
#include "io/export/points/point_keys.h"

namespace kiln {
namespace {

constexpr double kPathParts = 200;  // scenery counts as no nearer to the path than one of these

// What the observer touches would be divided without end, so nothing counts as nearer than this.
double least_distance(const RenderMesh& mesh) {
  const TriangleMesh surface = triangle_mesh_of(mesh);
  double area = 0;
  for (const Triangle& triangle : surface.triangles) area += length(area_vector(surface, triangle));
  return std::max(std::sqrt(area) / 8, length(max(bounds_of(mesh.vertices).size(), {})) / 100);
}

double distance_to_line(const Vec3& point, const std::vector<Vec3>& corners) {
  double least = kInfinity;
  for (std::size_t i = 1; i < corners.size(); ++i) {
    const Vec3 along = corners[i] - corners[i - 1], offset = point - corners[i - 1];
    const double share = along == Vec3{} ? 0 : std::clamp(dot(offset, along) / length_squared(along), 0.0, 1.0);
    least = std::min(least, length_squared(offset - along * share));
  }
  return std::sqrt(least);
}

}  // namespace

ViewSurvey::ViewSurvey(const LightPace& pace, BodyId observer, double edge_angle)
    : shot_(*pace.shot),
      observer_(observer),
      edge_angle_(edge_angle),
      path_(pace, observer),
      extent_(shot_),
      nearest_bodies_(shot_.bodies.size(), kInfinity),
      nearest_deformables_(shot_.deformables.size(), kInfinity) {}

void ViewSurvey::add(const Frame& frame) {
  if (path_.samples() == 0) first_.bodies = frame.bodies;
  path_.add(frame);
  extent_.add(frame);
  const Vec3 eye = frame.bodies[observer_].pose.position;
  for (BodyId id = 0; id < frame.bodies.size(); ++id) {
    const Vec3 centre = to_parent(frame.bodies[id].pose, animation_centre(shot_.bodies[id]));
    nearest_bodies_[id] = std::min(nearest_bodies_[id], length(centre - eye) - extent_.radius(id));
  }
  for (std::size_t i = 0; i < frame.deformables.size(); ++i) {
    const double distance = std::sqrt(distance_squared(bounds_of(frame.deformables[i].points), eye));
    nearest_deformables_[i] = std::min(nearest_deformables_[i], distance);
  }
}

void ViewSurvey::finish() {
  for (std::int64_t i = 1; i < path_.samples(); ++i) path_length_ += length(path_.position(i) - path_.position(i - 1));
  PointKeys keys(path_length_ / kPathParts / 2);
  for (std::int64_t i = 0; i < path_.samples(); ++i) keys.add({path_.position(i)});
  for (const std::size_t key : keys.keys()) corners_.push_back(path_.position(static_cast<std::int64_t>(key)));
}

// Aberration brings what is far behind into view, so a floor is far larger than in other exports. One that moves is
// not, since a slow turn would take its rim past the speed of light.
double ViewSurvey::plane_half_size(BodyId body) const {
  constexpr double kWidening = 16;
  return extent_.plane_half_size() * (shot_.bodies[body].type == BodyType::kStatic ? kWidening : 1);
}

EdgeLimit ViewSurvey::even_limit(double nearest, const RenderMesh& mesh) const {
  return [limit = edge_angle_ * std::max(nearest, least_distance(mesh))](const Vec3&) { return limit; };
}

EdgeLimit ViewSurvey::body_limit(BodyId body, const RenderMesh& mesh) const {
  if (shot_.bodies[body].type != BodyType::kStatic) return even_limit(nearest_bodies_[body], mesh);
  if (path_length_ == 0) return even_limit(kInfinity, mesh);  // nothing bends
  const double least = std::min(least_distance(mesh), path_length_ / kPathParts);
  return [this, least, pose = first_.bodies[body].pose](const Vec3& middle) {
    return edge_angle_ * std::max(distance_to_line(to_parent(pose, middle), corners_), least);
  };
}

EdgeLimit ViewSurvey::skin_limit(std::span<const BodyId> bodies, const RenderMesh& mesh) const {
  double nearest = bodies.empty() ? 0 : kInfinity;
  for (const BodyId body : bodies) nearest = std::min(nearest, nearest_bodies_[body]);
  return even_limit(nearest, mesh);
}

EdgeLimit ViewSurvey::deformable_limit(std::size_t index, const RenderMesh& mesh) const {
  return even_limit(nearest_deformables_[index], mesh);
}

}  // namespace kiln
