// A shape made ready for collision: convex pieces in the body's principal frame, and a tree over them.
#pragma once

#include <vector>

#include "core/collision/convex.h"
#include "core/collision/mesh_features.h"
#include "core/geometry/bvh.h"
#include "core/geometry/shape.h"
#include "core/math/twist.h"

namespace kiln {

// Turns that leave a shape where it is.
enum class Symmetry : std::uint8_t { kAsymmetric, kAboutAxis, kAnyTurn };

// The triangles of all of a shape's meshes.
struct ColliderSurface {
  std::vector<Vec3> vertices;
  std::vector<Vec3> vertex_velocities;  // empty unless the mesh deforms
  std::vector<Triangle> triangles;
  std::vector<bool> solid;                 // by triangle
  IndexLists neighbours;                   // by vertex, rising
  std::vector<TriangleFeatures> features;  // by triangle, for the form that it was built in
  Vec3 ground_up;                          // if it has a height field
  std::vector<bool> ground;                // by triangle, and empty without one
};

// The middle of a convex piece, or a point just under a mesh's vertex; see probes.h.
struct Probe {
  Vec3 point;
  std::uint32_t piece = 0;
  std::uint32_t vertex = kNone;
};

// Pieces are numbered: the convexes, then the triangles, then the planes. The tree holds all but the planes.
struct alignas(64) Collider {
  // What every step reads comes first, so that it takes two cache lines.
  double radius = 0;     // from the origin to the farthest point; 0 for planes alone
  double thickness = 0;  // the least extent
  double size = 0;       // what tolerances are fractions of: the thickness, but no less than 2% of the greatest extent
  Vec3 box_centre, box_half;         // of the tree's root
  const ConvexHull* hull = nullptr;  // if that is all that it is
  Symmetry symmetry = Symmetry::kAsymmetric;
  bool is_own_piece = false;  // one convex piece, whose frame is the collider's
  bool has_curves = false, has_cylinder = false, has_planes = false, has_triangles = false;
  bool is_deforming = false;

  std::vector<Convex> convexes;
  std::vector<Vec3> convex_centres;
  std::vector<Convex> planes;
  ColliderSurface surface;
  Bvh tree;
  std::vector<Probe> probes;
  double probe_clearance = kInfinity;  // about the least depth of a probe under the surface

  std::uint32_t bounded_pieces() const { return convexes.size() + surface.triangles.size(); }
  bool is_one_piece() const { return !has_triangles && convexes.size() + (has_planes ? planes.size() : 0) == 1; }
};

// `frame` is the principal frame in the shape's. The shape's hulls must outlive the collider.
Collider build_collider(const Shape& shape, const Pose& frame);

// Whether any mesh of the shape changes form between the two times.
bool deforms_during(const Shape& shape, double from, double to);

// Gives the collider of `shape` its form at `time`, and the velocities that take it to its form at `time + dt`.
void deform(Collider& collider, const Shape& shape, const Pose& frame, double time, double dt);

// Two-sided triangles, with only what a query for points needs.
Collider sheet_collider(std::vector<Vec3> vertices, std::vector<Triangle> triangles);

// Must follow a change of the vertices, and of the velocities that they have for the next `dt`.
void refit(Collider& collider, double dt);

// A collider somewhere in the world, with the velocity that is expected of it.
struct Placement {
  const Collider* collider = nullptr;
  Vec3 position;
  Mat3 axes;
  Quat rotation;  // the same
  Twist velocity;
  Vec3 surface_velocity;      // a conveyor's, along world axes
  double since_deformed = 0;  // s
  double turn_rate = 0;       // rad/s, leaving out turns that the shape's symmetry hides
  bool falls = false;         // it is a dynamic body
};

// Leaves out turns that the shape's symmetry hides.
inline double turn_rate_of(const Collider& collider, const Quat& rotation, const Vec3& spin) {
  if (collider.symmetry == Symmetry::kAsymmetric) return length(spin);
  if (collider.symmetry == Symmetry::kAnyTurn) return 0;
  return length(reject(spin, rotate(rotation, collider.convexes[0].axes.y)));
}

inline Placement place(const Collider& collider, const Pose& pose, const Twist& velocity) {
  return {.collider = &collider,
          .position = pose.position,
          .axes = to_matrix(pose.rotation),
          .rotation = pose.rotation,
          .velocity = velocity,
          .turn_rate = turn_rate_of(collider, pose.rotation, velocity.angular)};
}

inline bool deforms(const Placement& body) { return body.collider->is_deforming; }

// How far turning can carry a point of the surface in `dt`.
inline double swing_of(const Placement& body, double dt) {
  return std::min(2.0, body.turn_rate * dt) * body.collider->radius;
}

// Of the bounded pieces, along world axes. A height field's reach as far down as it is wide.
Aabb bounds_of(const Placement& body);

}  // namespace kiln
