// Ropes, cloth, soft bodies and shells, as a scene describes them once they are meshed. Units are those of scene.h.
#pragma once

#include <algorithm>
#include <span>

#include "core/geometry/flexible_mesh.h"
#include "core/scene/scene.h"

namespace kiln {

// Strands that stretch, bend and twist. Each is a run of at least two consecutive points.
struct Rope {
  std::vector<std::uint32_t> strand_starts;  // and one past the last point
  double radius = 0;
  double mass_per_length = 0;
  double stretch_stiffness = kInfinity;  // EA, a force
  double bend_stiffness = 0;             // EI, a force times an area
  double twist_stiffness = 0;            // GJ, the same
  bool rests_straight = true;            // or else in the form that it starts in
};

struct Cloth {
  std::vector<Triangle> triangles;  // at most two share an edge, and none is without area
  double thickness = 0;
  double mass_per_area = 0;
  double stretch_stiffness = 0;  // kg/s^2, which is N/m: the force on a unit of width, for a unit of strain
  double shear_stiffness = 0;    // the same
  double bend_stiffness = 0;     // a force times a length: the moment on a unit of width, for a unit of curvature
  Vec3 warp = kUnitX;            // threads run along its shadow on each triangle, and across that
  bool rests_flat = true;        // or else in the form that it starts in
  double tear_strain = kInfinity;
};

// Its density is its material's.
struct SoftSolid {
  std::vector<Tetrahedron> tetrahedra;
  std::vector<Triangle> boundary;  // the faces that only one of them has, wound outward
  double youngs_modulus = 0;       // a force over an area
  double poissons_ratio = 0.3;
  double yield_stress = kInfinity;  // in tension

  // What exports show. If there are no points, they show the boundary.
  std::vector<Embedded> display_points;
  std::vector<Triangle> display_triangles;

  // By tetrahedron, and rising: the cell of the lattice that it is part of. If empty, each is a cell of its own.
  std::vector<std::uint32_t> cells;
};

// A closed skin of springs around a gas.
struct Shell {
  std::vector<Triangle> triangles;  // wound outward
  double thickness = 0;
  double mass_per_area = 0;
  double stretch_stiffness = 0;  // as of cloth
  double bend_stiffness = 0;
  double pressure = 0;  // above the air's, in the form that it starts in; it falls as the volume grows
};

// The goals of a pin whose points do not keep their places in one frame. Each has an entry for each of those points.
// Poses are in the world, as they would be if the bodies that carry them stayed where they are at time 0.

// On a mesh of the pin's body that deforms.
struct SurfaceGoals {
  struct Place {
    Triangle corners{};
    Vec3 weights;
    Vec3 offset;  // along the triangle's axes
  };

  std::shared_ptr<const MeshAnimation> animation;
  Pose pose;  // of the mesh
  std::vector<Place> places;
};

// Skinned to bones.
struct BoneGoals {
  struct Bone {
    BodyId body = kNone;
    std::vector<Key> keys;  // at least one; linear between them
  };
  struct Share {
    std::uint32_t bone = 0;
    double weight = 0;
    Vec3 anchor;  // in the bone's frame
  };

  std::vector<Bone> bones;
  std::vector<std::vector<Share>> shares;  // heaviest first
};

// On another deformable.
struct Stitches {
  std::uint32_t item = 0;
  std::vector<Embedded> places;
  std::vector<std::uint32_t> own_seam, other_seam;  // sorted: the points of each that do not collide with the other's
};

// Holds points where they are at time 0: in the world, in a body's frame, in a frame that follows keys, or at its
// goals.
struct Pin {
  std::vector<std::uint32_t> points;  // rising
  BodyId body = kNone;
  std::vector<Key> keys;  // the points keep their place in the frame that these give at time 0
  KeyInterpolation interpolation = KeyInterpolation::kLinear;
  bool clamps = false;  // also holds the direction and the twist of a rope's end
  double release_time = kInfinity;

  std::variant<std::monostate, SurfaceGoals, BoneGoals, Stitches> goals;
  std::vector<double> slack;                  // by point: how far it may stray before it is pulled; or none
  double stiffness = kInfinity, damping = 0;  // for each point: kg/s^2 and kg/s

  // Whether it alone says where its points are, so that no contact can move them.
  bool is_firm() const { return stiffness == kInfinity && slack.empty(); }

  bool is_held_to(BodyId other) const {
    const auto* skinned = std::get_if<BoneGoals>(&goals);
    return other == body ||
           (skinned != nullptr && std::ranges::count(skinned->bones, other, &BoneGoals::Bone::body) > 0);
  }
};

// Visits the id of each body that carries the pin, maybe more than once.
void for_each_carrier(auto& pin, const auto& visit) {
  if (pin.body != kNone) visit(pin.body);
  if (auto* skinned = std::get_if<BoneGoals>(&pin.goals)) {
    for (auto& bone : skinned->bones) visit(bone.body);
  }
}

// How the wind of a drag force acts on a surface or a strand.
struct Aerodynamics {
  double drag_coefficient = 1.2;
  double lift_coefficient = 0.6;
};

struct DeformableDescription {
  std::string name;
  std::variant<Rope, Cloth, SoftSolid, Shell> form;
  std::uint32_t material = 0;       // for its friction, colour and linear damping
  std::vector<Vec3> points;         // in the world, at rest; each is used by the form
  std::vector<Vec3> start_points;   // if it starts deformed; or none
  Vec3 velocity, angular_velocity;  // about the mean of its points
  double damping_time = 0;          // s: inner friction, as the ratio of viscosity to stiffness
  Aerodynamics aerodynamics;
  std::vector<Pin> pins;  // a point is in at most one
  bool self_collision = true;
  std::uint64_t groups = 1;  // as of a body
  std::uint64_t collides_with = ~std::uint64_t{0};
  std::shared_ptr<const RenderSurface> render;  // it follows the points, or a soft body's display points; or null
};

// None for a rope.
inline std::span<const Triangle> surface_of(const DeformableDescription& description) {
  if (const auto* cloth = std::get_if<Cloth>(&description.form)) return cloth->triangles;
  if (const auto* solid = std::get_if<SoftSolid>(&description.form)) return solid->boundary;
  if (const auto* shell = std::get_if<Shell>(&description.form)) return shell->triangles;
  return {};
}

struct DeformableScene {
  std::vector<DeformableDescription> items;  // sorted by their names, which no body or other item has
};

}  // namespace kiln
