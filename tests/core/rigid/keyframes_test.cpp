#include "core/rigid/keyframes.h"

#include <gtest/gtest.h>

namespace kiln {
namespace {

const BodyInertia kOffCentre{1, {1, 2, 3}, {{0.3, -0.2, 0.5}, from_rotation_vector({0.4, 0.1, -0.7})}};

// It holds still from 2 to 2.5.
BodyDescription keyed_body(KeyInterpolation interpolation) {
  const Pose held{{2, 3, 1}, from_rotation_vector({1.2, 1.5, 0.4})};
  return {.type = BodyType::kKinematic,
          .keys = {{0.5, {}},
                   {1, {{1, 0.1, 0}, from_rotation_vector({0.5, 0.2, 0.1})}},
                   {2, held},
                   {2.5, {held.position, -held.rotation}},
                   {4, {{-1, 3, 2}, from_rotation_vector({0, -1, 1})}}},
          .interpolation = interpolation};
}

TEST(Keyframes, VelocitiesAreTheDerivativesOfPoses) {
  for (const auto interpolation : {KeyInterpolation::kLinear, KeyInterpolation::kSmooth}) {
    const BodyDescription body = keyed_body(interpolation);
    const auto at = [&](double time) { return keyed_motion(body, kOffCentre, time, Side::kAfter); };
    for (int i = 0; i < 45; ++i) {
      const double time = 0.013 + 0.1 * i, e = 1e-6;
      const Pose early = at(time - e).pose, late = at(time + e).pose;
      EXPECT_LT(length((late.position - early.position) / (2 * e) - at(time).velocity.linear), 1e-8);
      const Vec3 turn = to_rotation_vector(late.rotation * conjugate(early.rotation));
      EXPECT_LT(length(turn / (2 * e) - at(time).velocity.angular), 1e-8);
    }
  }
}

TEST(Keyframes, LinearKeysMoveThePivotStraightAndJumpInVelocity) {
  const BodyDescription body = keyed_body(KeyInterpolation::kLinear);
  const Pose pivot = pivot_pose(kOffCentre, keyed_motion(body, kOffCentre, 1.25, Side::kAfter).pose);
  EXPECT_LT(length(pivot.position - Vec3{1.25, 0.825, 0.25}), 1e-14);
  EXPECT_LT(angle_between(pivot.rotation, slerp(body.keys[1].pose.rotation, body.keys[2].pose.rotation, 0.25)), 1e-14);
  EXPECT_EQ(keyed_motion(body, {}, 0.5, Side::kBefore).velocity, Twist{});
  EXPECT_EQ(keyed_motion(body, {}, 0.5, Side::kAfter).velocity.linear, (Vec3{2, 0.2, 0}));
  EXPECT_EQ(keyed_motion(body, {}, 4, Side::kAfter).velocity, Twist{});
}

TEST(Keyframes, SmoothKeysPassThroughEachKeyWithoutAJump) {
  const BodyDescription body = keyed_body(KeyInterpolation::kSmooth);
  for (const Key& key : body.keys) {
    const Motion before = keyed_motion(body, {}, key.time, Side::kBefore);
    const Twist jump = keyed_motion(body, {}, key.time, Side::kAfter).velocity - before.velocity;
    EXPECT_EQ(before.pose.position, key.pose.position);
    EXPECT_LT(angle_between(before.pose.rotation, key.pose.rotation), 1e-14);
    EXPECT_LT(length(jump.linear) + length(jump.angular), 1e-13);
  }
  EXPECT_GT(keyed_motion(body, {}, 1, Side::kAfter).velocity.linear.x, 1);
}

TEST(Keyframes, SmoothKeysNeverOvershoot) {
  const BodyDescription body = keyed_body(KeyInterpolation::kSmooth);
  for (std::size_t key = 0; key + 1 < body.keys.size(); ++key) {
    const Key &from = body.keys[key], &to = body.keys[key + 1];
    const Aabb between = merged(merged(Aabb{}, from.pose.position), to.pose.position);
    for (int i = 0; i < 50; ++i) {
      const double time = from.time + (to.time - from.time) * i / 50;
      EXPECT_TRUE(contains(between, keyed_motion(body, {}, time, Side::kAfter).pose.position)) << time;
    }
  }
  EXPECT_EQ(keyed_motion(body, {}, 2.2, Side::kAfter).velocity, Twist{});
}

TEST(Keyframes, KnowWhenTheBodyMoves) {
  const BodyDescription body = keyed_body(KeyInterpolation::kSmooth);
  EXPECT_FALSE(moves_during(body, 0, 0.5));
  EXPECT_TRUE(moves_during(body, 0.4, 0.6));
  EXPECT_FALSE(moves_during(body, 2, 2.5));
  EXPECT_TRUE(moves_during(body, 2, 2.6));
  EXPECT_FALSE(moves_during(body, 4, 9));
  EXPECT_EQ(next_key_time(body, 1), 2);
  EXPECT_EQ(next_key_time(body, 4), kInfinity);
}

}  // namespace
}  // namespace kiln
