// The physics that a mesh file holds: UsdPhysics, or KHR_physics_rigid_bodies. It is in kilograms, seconds, radians and
// the file's own unit and axes, and nodes are those of the MeshFile.
#pragma once

#include <array>

#include "core/scene/keywords.h"

namespace kiln {

struct PhysicsFile {
  // What is unset follows from the colliders. The mass and the moments may be infinite.
  struct Mass {
    std::optional<double> mass, density;
    std::optional<Vec3> centre;   // in the node's frame
    std::optional<Vec3> moments;  // about the centre, along `axes`
    Quat axes;
  };

  // It carries the nodes below its own, down to those of other bodies.
  struct Body {
    std::uint32_t node = 0;
    bool is_kinematic = false, asleep = false;
    Mass mass;
    Vec3 velocity, angular_velocity;  // along the world's axes
    double gravity_factor = 1;
  };

  enum class Form : std::uint8_t { kMesh, kPlane, kBox, kCapsule, kCone };

  // Centred on its node. A sphere is a capsule of no height, and a cylinder a cone with equal radii.
  struct Geometry {
    Form form = Form::kMesh;
    Vec3 size;  // of a box; or of a plane, which may be infinite
    double radius = 0, top_radius = 0, height = 0;
    int axis = 1;  // along the height, or the plane's normal
    bool is_two_sided = false;
    std::uint32_t surface = 0;   // of a mesh
    std::optional<MeshForm> as;  // unset for the mesh itself
  };

  struct Collider {
    std::uint32_t node = 0;
    Geometry geometry;
    std::uint32_t material = kNone, filter = kNone;
    std::uint32_t trigger = kNone;  // the node of the trigger that it is part of, if it only senses
    Mass mass;
  };

  // Of two rules, the first of mean, min, max and product applies. With none it is the mean.
  struct Material {
    std::string name;
    double friction = 0, static_friction = 0, restitution = 0;
    std::optional<double> density;
    CombineRule friction_rule = CombineRule::kDefault, restitution_rule = CombineRule::kDefault;
  };

  // Bounds the second frame's offset or turn in the first. With several axes it bounds a distance or an angle.
  struct Limit {
    bool is_angular = false;
    std::vector<int> axes;
    double low = -kInfinity, high = kInfinity;
    std::optional<double> second_high;  // of an elliptic cone: about the second axis
    std::optional<SoftLimits> softness;
  };

  // Applies stiffness (position - x) + damping (speed - v).
  struct Drive {
    bool is_angular = false, is_per_mass = false;
    int axis = 0;
    double position = 0, speed = 0, stiffness = 0, damping = 0, force_limit = kInfinity;
  };

  struct JointEnd {
    std::uint32_t node = 0;
    Pose frame;  // in the node's
  };

  struct Joint {
    std::string name;
    std::array<JointEnd, 2> ends;
    std::vector<Limit> limits;
    std::vector<Drive> drives;
    bool collide = false;
    double break_force = kInfinity, break_torque = kInfinity;
  };

  std::vector<Body> bodies;
  std::vector<Collider> colliders;
  std::vector<Material> materials;
  std::vector<Joint> joints;
  std::vector<std::array<std::uint32_t, 2>> passing_filters;  // colliders with these two do not collide
  std::vector<std::array<std::uint32_t, 2>> passing_nodes;    // nor do those at or below these two

  // A body with no collider has the inertia of a ball of this radius, in metres.
  double bare_radius = 0.1;

  // For when the file serves as a whole scene.
  std::optional<Vec3> gravity;
  std::optional<double> fps, duration, start_frame;

  // These matter only if the physics is asked for.
  std::vector<std::string> notes;  // what was left out or changed
  std::string fault;               // why it cannot be read
};

}  // namespace kiln
