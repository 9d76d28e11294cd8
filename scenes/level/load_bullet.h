// An example of loading a settled state into Bullet, for a scene in metres. docs/reference/benchmarks.md has figures.
//
// Give each convex piece of a prop the state's `rest_offset` as its margin. A hull's margin lies outside it, but a
// box's or a cylinder's lies within, so build those that much larger. Give the scenery a margin of 0.
#pragma once

#include <btBulletDynamicsCommon.h>

#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

namespace level_loader {

// Call it before making any body.
inline void tune(btDiscreteDynamicsWorld& world, btDefaultCollisionConfiguration& algorithms) {
  btContactSolverInfo& solver = world.getSolverInfo();
  solver.m_numIterations = 60;
  solver.m_warmstartingFactor = 1;  // with the default of 0.85, props that lean on each other creep
  solver.m_solverMode |= SOLVER_USE_2_FRICTION_DIRECTIONS;
  algorithms.setConvexConvexMultipointIterations(4, 3);  // or a hull stands on one point in the first step
  gContactBreakingThreshold = 0.005;
}

inline void tune(btRigidBody& prop) {
  prop.setCollisionFlags(prop.getCollisionFlags() | btCollisionObject::CF_HAS_FRICTION_ANCHOR);
}

// What comes before an imported prop's pose: the scale of its node and of those above it, with any mirror or shear. A
// body in Bullet has no scale, so apply this to the points of the node's mesh, both to make its shape and to draw it.
inline btMatrix3x3 stretch_of(const nlohmann::json& line) {
  const auto s = line.value("scale", std::array<btScalar, 3>{1, 1, 1});
  const auto m = line.value("stretch", std::array<btScalar, 9>{s[0], 0, 0, 0, s[1], 0, 0, 0, s[2]});
  return {m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5], m[8]};
}

struct Prop {
  btRigidBody* body = nullptr;  // not yet in the world
  btTransform centre_of_mass;   // which is the origin of a body in Bullet, in the frame of the pivot
};

inline void load_state(const nlohmann::json& state, const std::map<std::string, Prop>& props,
                       btDiscreteDynamicsWorld& world) {
  for (const nlohmann::json& line : state.at("bodies")) {
    if (!line.value("present", true)) continue;
    const auto& [body, centre_of_mass] = props.at(line.at("name"));
    const nlohmann::json &p = line.at("position"), &q = line.at("rotation").at("xyzw");
    const btTransform pivot(btQuaternion(q[0], q[1], q[2], q[3]), btVector3(p[0], p[1], p[2]));
    const btTransform pose = pivot * centre_of_mass;
    if (line.value("locked", false) || line.value("stuck", false)) body->setMassProps(0, {0, 0, 0});
    body->setCenterOfMassTransform(pose);  // which also applies the new mass to the inertia in the world's axes
    // A game draws a prop where its motion state is, and Bullet updates that only while the prop is awake.
    if (btMotionState* const drawn = body->getMotionState()) drawn->setWorldTransform(pose);
    tune(*body);
    world.addRigidBody(body);
    if (line.at("asleep")) body->setActivationState(ISLAND_SLEEPING);
  }
}

}  // namespace level_loader
