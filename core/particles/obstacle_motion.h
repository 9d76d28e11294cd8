// How a body carries points through a step. A `share` is a part of the step, from 0 at its start to 1 at its end.
#pragma once

#include "core/particles/particle.h"
#include "core/subsystem/obstacle.h"

namespace kiln {

Pose pose_during(const Obstacle& obstacle, double share);

// The mean in the step, of a point that is given in the collider's frame. A conveyor's belt does not count.
inline Vec3 carried_velocity(const Obstacle& obstacle, const Vec3& local, double dt) {
  return (to_parent(obstacle.to, local) - to_parent(obstacle.from, local)) / dt;
}

// The same point's place and velocity at one instant, with the body's steady acceleration.
ParticleFlight carried_at(const Obstacle& obstacle, const Vec3& local, double share, double dt);

// A bound on how far the surface moves in the step, at any of its points within the box.
double farthest_move(const Obstacle& obstacle, const Aabb& box, double dt);

// The axes of an anchor on a triangle, whose origin is the first corner. A triangle with no area has some others.
Mat3 anchor_axes(const Mat3& corners);

// In the collider's frame.
Vec3 anchored_point(const Collider& collider, const ParticleAnchor& anchor, double seconds);

// Of an anchored point at the end of the step, with its mean velocity.
ParticleFlight ride(const Obstacle& obstacle, const ParticleAnchor& anchor, double dt);

}  // namespace kiln
