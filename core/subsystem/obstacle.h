#pragma once

#include <span>

#include "core/collision/collider.h"
#include "core/math/twist.h"
#include "core/scene/scene.h"

namespace kiln {

// A body during one step, as a subsystem meets it. Poses are of its principal frame, which is its collider's. To
// particles and liquids a deformable's surface is an obstacle too, whose id comes after those of the bodies.
struct Obstacle {
  BodyId body = kNone;
  const Collider* collider = nullptr;  // if it deforms: in its form at the start, with the velocities of its vertices
  Pose from, to;
  Vec3 surface_velocity;  // a conveyor's, along world axes
  bool moves = false;     // in any of those ways

  double mass = 0;  // 0 unless it is dynamic now
  Vec3 moments;
  bool asleep = false;
  Twist assumed;  // the acceleration from this subsystem that `to` already holds

  Twist curving;  // the acceleration along its way from `from` to `to`, as far as that is steady

  double volume = 0;                     // of a dynamic body or a closed deformable, in a scene with liquids
  std::span<const double> point_masses;  // of a deformable, by vertex; infinite where it is pinned

  Twist own_move() const {
    return {to.position - from.position, to_rotation_vector(to.rotation * conjugate(from.rotation))};
  }

  // About the centre of mass, along world axes.
  Mat3 inertia() const {
    const Mat3 axes = to_matrix(to.rotation);
    return turned_tensor(diagonal(moments), axes);
  }
};

// The acceleration that the same force and torque give a body of these moments once it has turned. A long body answers
// a torque very differently after even the turn of one step.
inline Twist after_turn(const Twist& acceleration, const Vec3& moments, const Quat& from, const Quat& to) {
  if (from == to) return acceleration;
  const Vec3 torque = unrotate(to, rotate(from, times(moments, unrotate(from, acceleration.angular))));
  return {acceleration.linear, rotate(to, {torque.x / moments.x, torque.y / moments.y, torque.z / moments.z})};
}

// What the scene says of an obstacle.
struct Party {
  const std::string& name;
  std::uint32_t material = 0;
  std::uint64_t groups = 0, collides_with = 0;
};

// As an obstacle, a deformable goes by this plus its index. It is beyond any body's, however many a program adds.
inline constexpr BodyId kFirstSurface = BodyId{1} << 31;

// For tables with a place for each body and each deformable.
std::size_t party_count(const SceneDescription& scene);
std::size_t party_index(const SceneDescription& scene, BodyId obstacle);

Party party_of(const SceneDescription& scene, BodyId obstacle);

// Whether the collision groups of two objects let them collide.
template <class A, class B>
bool groups_meet(const A& a, const B& b) {
  return (a.groups & b.collides_with) != 0 && (b.groups & a.collides_with) != 0;
}

// The corners of a collider's triangle, so many seconds into the step.
inline Mat3 corners_after(const ColliderSurface& surface, std::uint32_t triangle, double seconds) {
  Mat3 corners;
  for (int k = 0; k < 3; ++k) {
    const std::uint32_t vertex = surface.triangles[triangle][k];
    corners.column(k) = surface.vertices[vertex];
    if (!surface.vertex_velocities.empty()) corners.column(k) += surface.vertex_velocities[vertex] * seconds;
  }
  return corners;
}

// What happens where two of the scene's materials meet.
Surface surface_between(const SceneDescription& scene, std::uint32_t first, std::uint32_t second);

// The signed distance from a convex piece to a point, and its gradient. It is exact, except beyond the edges of a hull,
// where it is that of the farthest face.
struct Clearance {
  double distance = 0;
  Vec3 normal;
};

// Both are in the collider's frame. Not for triangles.
Clearance clearance_of(const Convex& piece, const Vec3& point);

// The fraction of the way from one point to another at which the clearance first falls to `reach`, to within
// `precision`; or infinity.
double time_of_impact(const Convex& piece, const Vec3& from, const Vec3& to, double reach, double precision);

}  // namespace kiln
