#include <gmock/gmock.h>

#include "core/base/error.h"
#include "io/json/json_document.h"
#include "io/scene/read_scene.h"

namespace kiln {
namespace {

// In centimetres. The door is at the origin, and the frame 30 along x.
std::vector<JointDescription> read_joints(const std::string& joints) {
  JsonDocument document(R"({"kiln": 1, "units": "cm", "shapes": {"ball": {"type": "sphere", "radius": 5}},
      "bodies": [{"name": "door", "shape": "ball"}, {"name": "frame", "shape": "ball", "position": [30, 0, 0]}],
      "joints": [)" + joints +
                            "]}",
                        "scene.json");
  return read_scene(document).scene.joints;
}

TEST(ReadJoints, ConvertsDegreesAndSiQuantities) {
  const auto joints = read_joints(R"(
      {"type": "hinge", "a": "door", "anchor": [0, 0, 0], "axis": [0, 3, 0], "break_force": 2, "break_torque": 3,
       "limits": [-90, 180], "friction": 4, "spring": {"stiffness": 5, "rest": 45}, "motor": {"speed": 6, "max_torque": 7}},
      {"type": "slider", "a": "door", "b": "frame", "axis": [1, 0, 0], "limits": {"max": 9}, "friction": 4,
       "spring": {"stiffness": 5}, "motor": {"keys": [{"time": 0, "target": 0}, {"time": 1, "target": 8}], "max_force": 7}})");
  const Freedom &turn = joints[0].freedoms.at(0), &slide = joints[1].freedoms.at(0);
  using testing::DoubleEq, testing::Pointwise;
  EXPECT_THAT((std::vector{joints[0].break_force, joints[0].break_torque, turn.low, turn.high, turn.friction,
                           turn.stiffness, turn.rest, turn.motor->keys[0].value, turn.motor->force_limit}),
              Pointwise(DoubleEq(), {200.0, 3e4, -kPi / 2, kPi, 4e4, 5e4, kPi / 4, 6.0, 7e4}));
  EXPECT_THAT((std::vector{slide.low, slide.high, slide.friction, slide.stiffness, slide.motor->keys[1].value,
                           slide.motor->force_limit}),
              Pointwise(DoubleEq(), {-kInfinity, 9.0, 400.0, 5.0, 8.0, 700.0}));
}

TEST(ReadJoints, FillsInNamesLengthsAndAxles) {
  const auto joints = read_joints(R"(
      {"type": "gear", "a": "door", "b": "frame", "ratio": -2},
      {"type": "hinge", "name": "joint_0", "a": "door", "anchor": [0, 1, 0], "axis": [0, 0, 1]},
      {"type": "hinge", "a": "frame", "anchor": [30, 1, 0], "axis": [0, 0, -1]},
      {"type": "rope", "a": "door", "b": "frame"},
      {"type": "six_axis", "a": "door", "about_y": "free"})");
  EXPECT_EQ(joints[0].name + " " + joints[1].name + " " + joints[2].name, "joint_0_ joint_0 joint_2");
  EXPECT_EQ(joints[0].anchor_b, (Vec3{30, 1, 0}));
  EXPECT_EQ(joints[0].second_axis, -kUnitZ);
  EXPECT_EQ(joints[3].freedoms.at(0).high, 30);
  for (int k = 0; k < 6; ++k) EXPECT_EQ(joints[4].freedoms.at(k).is_locked(), k != 4);
}

TEST(ReadJoints, SaysWhatIsWrong) {
  const std::string hinge = R"("type": "hinge", "a": "door", "anchor": [0, 0, 0], "axis": [0, 1, 0], )";
  const std::pair<std::string, std::string> cases[] = {
      {R"("type": "ball", "a": "dor", "anchor": [0, 0, 0])", R"(did you mean "door")"},
      {R"("type": "fixed", "a": "door", "b": "door")", "to itself"},
      {R"("type": "fixed", "a": "door", "limits": [0, 1])", "limits"},
      {R"("type": "rope", "a": "door", "b": "frame", "length": 20)", "30 apart"},
      {R"("type": "gear", "a": "door", "b": "frame", "ratio": 2)", "no hinge"},
      {R"("type": "universal", "a": "door", "anchor": [0, 0, 0], "axis_a": [1, 0, 0], "axis_b": [1, 1, 0])",
       "right angles"},
      {hinge + R"("limits": [10, 20])", "joints[0].limits: the limits must include 0"},
      {hinge + R"("limits": [10, -10])", "must come first"},
      {hinge + R"("motor": {"target": 90})", "max_torque"},
      {hinge + R"("motor": {"keys": [{"time": 0, "speed": 1}, {"time": 1, "target": 1}]})",
       "all speeds or all targets"},
  };
  for (const auto& [keys, message] : cases) {
    const std::string joint = "{" + keys + "}";
    EXPECT_THAT([&] { read_joints(joint); }, testing::ThrowsMessage<InputError>(testing::HasSubstr(message)));
  }
}

}  // namespace
}  // namespace kiln
