// Every row's Jacobian and bend against differences of its error.
#include <gtest/gtest.h>

#include "core/rigid/joints/joint_rows.h"
#include "tests/core/support/bakes.h"

namespace kiln::testing {
namespace {

Motion coasted(const Motion& motion, double time) {
  return {{motion.pose.position + motion.velocity.linear * time,
           from_rotation_vector(motion.velocity.angular * time) * motion.pose.rotation},
          motion.velocity};
}

Vec3 speed_of(const JointBlock& block, const Motion& a, const Motion& b) {
  return transposed_times(block.linear, b.velocity.linear - a.velocity.linear) +
         transposed_times(block.angular_b, b.velocity.angular) - transposed_times(block.angular_a, a.velocity.angular) +
         block.rate;
}

Freedom busy_freedom(bool has_target, double force_limit) {
  const MotorDescription motor{has_target, {{0, 0}, {2, 1.5}}, true, force_limit};
  return {.low = -1, .high = 2, .friction = 1, .stiffness = 3, .damping = 4, .rest = 0.1, .motor = motor};
}

std::vector<JointDescription> sample_joints() {
  const Freedom servo = busy_freedom(true, kInfinity), weak = busy_freedom(true, 30), spun = busy_freedom(false, 9);
  const Freedom locked{.low = 0, .high = 0}, sprung{.friction = 1, .stiffness = 2, .damping = 3};
  const JointDescription base{.a = 0,
                              .b = 1,
                              .anchor = {0.4, 0.3, -0.2},
                              .axis = normalized(Vec3{1, 2, 2}),
                              .anchor_b = {1.2, -0.5, 0.3},
                              .second_axis = normalized(Vec3{2, 1, -2}),
                              .ratio = -2.5,
                              .cone_y = 0.5,
                              .cone_z = 0.9};
  std::vector<JointDescription> joints;
  const auto add = [&](JointType type, std::vector<Freedom> freedoms) {
    joints.push_back(base);
    joints.back().type = type;
    joints.back().freedoms = std::move(freedoms);
  };
  add(JointType::kBall, {sprung});
  add(JointType::kHinge, {servo});
  add(JointType::kSlider, {weak});
  add(JointType::kUniversal, {spun, weak});
  add(JointType::kFixed, {});
  add(JointType::kGlue, {});
  add(JointType::kDistance, {{.high = 3, .friction = 1, .stiffness = 2}});
  add(JointType::kRope, {{.high = 3}});
  add(JointType::kConeTwist, {sprung, servo});
  add(JointType::kSixAxis, {servo, weak, spun, servo, weak, spun});
  add(JointType::kSixAxis, {locked, locked, locked, locked, servo, locked});
  add(JointType::kGear, {});
  add(JointType::kGear, {});
  joints.back().anchor_b = base.anchor + base.axis;
  return joints;
}

class JointRowsTest : public ::testing::Test {
 protected:
  JointRowsTest() {
    scene_.add("a", box_of(1, 2, 3), {0.1, 0.2, 0.3}, about_axis(kUnitX, 0.7));
    scene_.add("b", box_of(2, 1, 1), {1, -0.4, 0.5}, about_axis(kUnitY, -1.1));
    scene_.joints = sample_joints();
    inertias_ = body_inertias(scene_);
  }

  Motion placed(BodyId body, const Twist& velocity) const {
    return {principal_pose(inertias_[body], scene_.bodies[body].pose), velocity};
  }

  JointBlocks blocks_at(std::uint32_t joint, const Motion& a, const Motion& b, double time) const {
    JointMemory memory;
    JointBlocks blocks;
    JointRows(scene_, inertias_).rows(joint, a, b, time, memory, blocks);
    return blocks;
  }

  TestScene scene_{1};
  std::vector<BodyInertia> inertias_;
};

TEST_F(JointRowsTest, LockedRowsHaveNoErrorAsPlaced) {
  for (std::uint32_t joint = 0; joint < scene_.joints.size(); ++joint) {
    for (const JointBlock& block : blocks_at(joint, placed(0, {}), placed(1, {}), 0)) {
      if (block.along == RowLaw::kLock || block.locks_across) {
        EXPECT_LT(length(block.error), 1e-14) << joint;
      }
    }
  }
}

TEST_F(JointRowsTest, SpeedsAndBendsAreDerivatives) {
  const Motion a = placed(0, {{0.3, -0.5, 0.2}, {0.9, 0.4, -0.7}}), b = placed(1, {{-0.2, 0.1, 0.6}, {-0.3, 1.1, 0.5}});
  constexpr double kH = 1e-5;
  for (std::uint32_t joint = 0; joint < scene_.joints.size(); ++joint) {
    for (const double time : {0.01, 0.15, 0.6, 1.2}) {
      const auto blocks = [&](double t) { return blocks_at(joint, coasted(a, t), coasted(b, t), t); };
      const auto speed = [&](double t, std::size_t k) { return speed_of(blocks(t)[k], a, b); };
      const JointBlocks now = blocks(time), before = blocks(time - kH), after = blocks(time + kH);
      for (std::size_t k = 0; k < now.size(); ++k) {
        SCOPED_TRACE(::testing::Message() << "joint " << joint << ", block " << k << ", time " << time);
        EXPECT_LT(length((speed(time + kH, k) - speed(time - kH, k)) / (2 * kH) - now[k].bend), 1e-6);
        const bool has_error = now[k].along != RowLaw::kSpeed && !now[k].is_friction &&
                               (now[k].along != RowLaw::kSpring || now[k].stiffness > 0);
        if (has_error) {
          EXPECT_LT(length((after[k].error - before[k].error) / (2 * kH) - speed(time, k)), 1e-7);
        }
      }
    }
  }
}

TEST_F(JointRowsTest, GluePushesApartAlongItsNormal) {
  const JointBlocks blocks = blocks_at(5, placed(0, {}), placed(1, {}), 0);
  ASSERT_EQ(blocks.size(), 2);
  EXPECT_LT(length(blocks[0].linear.x - scene_.joints[5].axis), 1e-14);
  EXPECT_LT(length(blocks[1].angular_b.x - scene_.joints[5].axis), 1e-14);
}

}  // namespace
}  // namespace kiln::testing
