// A scene as a game engine takes it: in metres, with each body's origin at its centre of mass and its axes along
// those of its inertia. Masses are kiln's own, so every engine is given the same problem.
#pragma once

#include "core/rigid/inertia.h"
#include "core/scene/stored_state.h"

namespace kiln::peers {

struct HullPoints {
  std::vector<Vec3> points;
};

struct Piece {
  std::variant<Plane, Sphere, Box, Capsule, Cylinder, HullPoints, TriangleMesh> form;
  Pose pose;  // the identity for hulls and meshes, whose points are moved instead
};

using PeerShape = std::vector<Piece>;

struct PeerBody {
  BodyId id = kNone;  // in the SceneDescription
  BodyType type = BodyType::kDynamic;
  std::uint32_t shape = 0;
  Motion motion;
  double mass = 0;
  Vec3 moments;
  const Material* material = nullptr;
  bool asleep = false;
  bool is_prop = false;  // the stored state lists it
};

struct PeerJoint {
  JointType type = JointType::kBall;   // or a hinge, or fixed
  std::uint32_t a = kNone, b = kNone;  // into PeerScene::bodies; b may be kNone, the world
  Pose frame;                          // in the world; a hinge turns about its z
  bool collide = false;
};

struct PeerScene {
  double metres = 1;  // in the description's unit of length
  Vec3 gravity;
  bool sleep_enabled = true;
  std::vector<BodyInertia> inertias;  // by BodyId, in the description's unit
  std::vector<PeerShape> shapes;
  std::vector<PeerBody> bodies;  // without those that the stored state has as absent
  std::vector<PeerJoint> joints;
  bool tuned = false;      // the engine is set up as the loaders in scenes/level do
  double rest_offset = 0;  // of the stored state
};

// Throws InputError if the description has something that would be left out. It must outlive the result.
PeerScene peer_scene(const SceneDescription& description, const StoredState& start, bool all_awake);

inline Pose scaled(const Pose& pose, double factor) { return {pose.position * factor, pose.rotation}; }

}  // namespace kiln::peers
