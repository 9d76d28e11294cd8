#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "core/geometry/convex_hull.h"
#include "core/geometry/triangle_mesh.h"
#include "core/math/pose.h"

namespace kiln {

// Primitives sit at the origin of their own frame. Those with an axis have it along y, whichever way is up in the
// scene; a part's pose turns them.

struct Plane {};  // the solid half-space y <= 0

struct Sphere {
  double radius = 0;
};

struct Box {
  Vec3 half_size;
};

struct Capsule {
  double radius = 0;
  double half_length = 0;  // from the middle to the centre of a cap
};

struct Cylinder {
  double radius = 0;
  double half_height = 0;
};

// Cut off at the top, unless that has no radius. Either end may be the wider.
struct Cone {
  double radius = 0, top_radius = 0;
  double half_height = 0;
};

struct MassProperties;

struct Hull {
  std::shared_ptr<const ConvexHull> hull;
  std::shared_ptr<const MassProperties> mass;  // if set, of the piece of a decomposed solid that the hull stands for
  std::shared_ptr<const TriangleMesh> whole;   // that solid, if its hulls stand out from it and into each other
};

// How a mesh deforms, in its own frame: linear between samples, and held before the first and after the last.
struct MeshAnimation {
  std::vector<double> times;                // seconds on the physics clock, strictly rising
  std::vector<std::vector<Vec3>> vertices;  // for each time, as many as the mesh has
};

// The faces of a fractured piece that were inside the whole. They only change how it looks.
struct InnerFaces {
  std::uint32_t triangles = 0;  // so many at the end of the mesh
  std::uint32_t material = 0;
};

struct RenderSurface;

struct Mesh {
  std::shared_ptr<const TriangleMesh> mesh;
  bool solid = false;  // closed and wound outward; otherwise two-sided triangles with no inside
  std::shared_ptr<const MeshAnimation> animation;  // null if rigid; only on static and kinematic bodies
  InnerFaces inner;
  std::shared_ptr<const RenderSurface> render;  // what exports show, if not the triangles themselves
  Vec3 ground_up;                               // of a height field, which is ground on its other side; otherwise zero
};

using Primitive = std::variant<Plane, Sphere, Box, Capsule, Cylinder, Hull, Mesh, Cone>;  // caches hold the index

struct Part {
  Primitive primitive;
  Pose pose;  // in the frame of the body's pivot
};

// One part, or a compound of many with its nesting flattened.
struct Shape {
  std::vector<Part> parts;
};

inline bool is_round(const Part& part) {
  return std::holds_alternative<Sphere>(part.primitive) || std::holds_alternative<Capsule>(part.primitive) ||
         std::holds_alternative<Cylinder>(part.primitive) || std::holds_alternative<Cone>(part.primitive);
}

}  // namespace kiln
