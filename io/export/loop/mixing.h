// Values part of the way from a loop's tail to its head. What is the same in both stays so, to the last bit.
#pragma once

#include "core/scene/characters.h"

namespace kiln {

template <class T>
T mixed(const T& tail, const T& head, double share) {
  return tail + (head - tail) * share;
}

template <class T>
std::vector<T> mixed_each(std::vector<T> tail, const std::vector<T>& head, double share) {
  for (std::size_t i = 0; i < tail.size(); ++i) tail[i] = mixed(tail[i], head[i], share);
  return tail;
}

// Mixes one thing's rotations, sample after sample. The short way from one to the other flips as they pass half a turn
// apart, so this keeps to the way that it took before.
class RotationMixer {
 public:
  Quat operator()(const Quat& tail, const Quat& head, double share) {
    const Vec3 shortest = tail == head ? Vec3{} : to_rotation_vector(head * conjugate(tail));
    const Vec3 axis = normalized_or(shortest, normalized_or(turn_, kUnitX));
    turn_ = shortest + axis * (2 * kPi * std::round(dot(turn_ - shortest, axis) / (2 * kPi)));
    return turn_ * share == Vec3{} ? tail : normalized(from_rotation_vector(turn_ * share) * tail);
  }

  const Vec3& turn() const { return turn_; }  // the latest, from the tail to the head

 private:
  Vec3 turn_;
};

class ScaledPoseMixer {
 public:
  ScaledPose operator()(const ScaledPose& tail, const ScaledPose& head, double share) {
    return {{mixed(tail.pose.position, head.pose.position, share),
             rotations_(tail.pose.rotation, head.pose.rotation, share)},
            mixed(tail.scale, head.scale, share)};
  }

 private:
  RotationMixer rotations_;
};

}  // namespace kiln
