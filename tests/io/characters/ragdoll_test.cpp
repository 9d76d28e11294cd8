#include "tests/io/characters/character_files.h"

namespace kiln {
namespace {

class Ragdolls : public Characters {
 protected:
  static std::string names_in(const SceneDescription& scene) {
    std::string text;
    for (const BodyDescription& body : scene.bodies) text += body.name + " ";
    return text;
  }
  static const JointDescription& joint_of(const SceneDescription& scene, const std::string& name) {
    return scene.joints.at(std::ranges::find(scene.joints, name, &JointDescription::name) - scene.joints.begin());
  }
  static Vec3 turn_between(const KeptFrames& kept, std::size_t frame, const char* parent, const char* child) {
    const Quat turn = conjugate(kept.body(frame, parent).pose.rotation) * kept.body(frame, child).pose.rotation;
    return to_rotation_vector(turn) * (180 / kPi);
  }
};

TEST_F(Ragdolls, EachBoneWithAVolumeGetsABodyAndItsShareOfTheMass) {
  const SceneDescription scene = load(ragdoll("", R"(, "name": "a", "mass": 60)")).scene;
  EXPECT_EQ(names_in(scene), "a/head a/hips a/spine ");
  EXPECT_EQ(scene.joints.size(), 2);
  EXPECT_NEAR(*scene.bodies[0].mass + *scene.bodies[1].mass + *scene.bodies[2].mass, 60, 1e-12);
  EXPECT_NEAR(*scene.bodies[1].mass, *scene.bodies[2].mass, 1e-4);
  EXPECT_GT(*scene.bodies[0].mass, *scene.bodies[1].mass);  // it has the nose
  const SceneDescription dense = load(ragdoll("", R"(, "material": {"density": 500})")).scene;
  EXPECT_NEAR(*dense.bodies[1].mass, 500 * 0.2 * 0.38 * 0.2, 1e-4);
}

TEST_F(Ragdolls, OverridesSetMassesLimitsAndWhatIsMerged) {
  const SceneDescription scene = load(ragdoll(R"("overrides": [{"bones": "nose", "merge": false, "mass": 1},
    {"bones": "head", "merge": true}, {"bones": "s*", "bend": [-10, 20], "twist": 0, "friction": 2},
    {"bones": "*", "bend": 5, "damping": 3}])",
                                              R"(, "mass": 10)"))
                                     .scene;
  EXPECT_EQ(names_in(scene), "hips nose spine ");
  EXPECT_EQ(scene.bodies[1].mass, 1);
  EXPECT_NEAR(*scene.bodies[0].mass + *scene.bodies[2].mass, 9, 1e-12);
  const std::vector<Freedom>& spine = joint_of(scene, "spine").freedoms;
  EXPECT_TRUE(spine[3].is_locked());
  EXPECT_NEAR(spine[4].high, kPi / 9, 1e-12);
  EXPECT_EQ(std::pair(spine[4].friction, spine[4].damping), std::pair(2.0, 3.0));
  EXPECT_NEAR(joint_of(scene, "nose").freedoms[4].low, -kPi / 36, 1e-12);
}

TEST_F(Ragdolls, ItKeepsTheVelocityOfItsAnimation) {
  walk(2);
  turn(kHips, kUnitY, 0, 120);
  const KeptFrames kept = baked(load(ragdoll(R"("release_time": 0.35)")));
  EXPECT_TRUE(is_near(kept.body(3, "head").pose.position, {0.6, 1.8, 0}));
  EXPECT_TRUE(is_near(kept.body(10, "spine").pose.position, {2, 1.4 - 9.81 * square(0.65) / 2, 0}, 2e-3));
  EXPECT_TRUE(is_near(kept.body(10, "spine").angular_velocity, kUnitY * (kPi / 3), 0.01));  // the nose makes it wobble
}

TEST_F(Ragdolls, OneThatIsThrownTurnsAsAWhole) {
  const KeptFrames kept = baked(load(ragdoll("", R"(, "velocity": [1, 0, 0], "angular_velocity": [0, 0, 2])")));
  EXPECT_TRUE(is_near(kept.body(0, "spine").velocity, {1, 0, 0}, 0.05));
  EXPECT_TRUE(is_near(kept.body(0, "hips").velocity - kept.body(0, "spine").velocity, {0.8, 0, 0}));
}

TEST_F(Ragdolls, LimitsCountFromTheBindPoseAndNotFromThePoseAtTheStart) {
  turn(kSpine, kUnitX, 15, 15);
  const std::string limits = R"("bones": "spine", "overrides": [{"bones": "spine", "bend": 30}])";
  const KeptFrames kept = baked(load(ragdoll(limits), "", 3));
  EXPECT_TRUE(is_near(turn_between(kept, 0, "hips", "spine"), {15, 0, 0}, 1e-3));
  EXPECT_TRUE(is_near(turn_between(kept, 30, "hips", "spine"), {30, 0, 0}, 0.1));
}

TEST_F(Ragdolls, LimitsWidenToWhatTheClipDoesBeforeTheRelease) {
  turn(kSpine, kUnitX, 0, 120);
  const auto widest = [&](const char* keys) { return joint_of(load(ragdoll(keys)).scene, "spine").freedoms[4].high; };
  EXPECT_NEAR(widest(R"("release_time": 0.1)") * 180 / kPi, 35, 1e-6);
  EXPECT_NEAR(widest(R"("release_time": 1.5)") * 180 / kPi, 90, 1e-3);
  const LoadedScene forced = load(ragdoll(R"("release_time": 1.5, "overrides": [{"bones": "spine", "bend": 30}])"));
  EXPECT_TRUE(says(forced.warnings.at(0), R"(bone "spine" is released at 90 degrees)"));
}

TEST_F(Ragdolls, AKneeBendsOneWayWhateverItsRigCallsIt) {
  for (const auto& [upper, lower] : {std::pair{"mixamorig:LeftUpLeg", "mixamorig:LeftLeg"}, {"thigh_l", "calf_l"}}) {
    document["nodes"][kSpine]["name"] = upper;
    document["nodes"][kHead]["name"] = lower;
    const Freedom bend = joint_of(load(ragdoll("")).scene, lower).freedoms[4];
    EXPECT_NEAR(bend.low * 180 / kPi, -140, 1e-6);
    EXPECT_NEAR(bend.high, 0, 1e-6);
  }
}

TEST_F(Ragdolls, OfAPartialOneTheRestPlaysOn) {
  walk(1);
  const KeptFrames kept = baked(load(ragdoll(R"("release_time": 0.2, "bones": "head")"), "", 2.5));
  EXPECT_TRUE(is_near(kept.body(15, "spine").pose.position, {1.5, 1.4, 0}));
  EXPECT_TRUE(is_near(kept.body(15, "head").pose.position, {1.5, 1.8, 0}, 1e-4));
  EXPECT_GT(length(turn_between(kept, 25, "spine", "head")), 25);  // the walk stops, and the head nods
}

TEST_F(Ragdolls, StrengthFollowsTheClipOnlyIfItCanBearTheLimb) {
  turn(kSpine, kUnitX, 60, 90);
  const auto angle_at_end = [&](const std::string& strength) {
    const std::string keys = R"("bones": "spine", "overrides": [{"bones": "spine", "bend": 150}], "strength": )";
    return turn_between(baked(load(ragdoll(keys + strength), "", 2.5)), 25, "hips", "spine").x;
  };
  EXPECT_NEAR(angle_at_end("1.1"), 90, 0.1);
  EXPECT_GT(angle_at_end("0.8"), 110);
}

TEST_F(Ragdolls, BonesWithNoBodyAboveThemAreJoinedToTheNearest) {
  document["nodes"][kRoot]["children"] = {kHips, kHead};
  document["nodes"][kSpine].erase("children");
  document["nodes"][kHead]["translation"] = {0, 1.8, 0};
  walk(0);
  const LoadedScene loaded = load(std::string(kGround) + ", " + ragdoll("", R"(, "velocity": [2, 0, 0])"), "", 3);
  EXPECT_EQ(loaded.scene.joints.size(), 2);
  const KeptFrames kept = baked(loaded);
  EXPECT_LT(kept.body(30, "head").pose.position.y, 0.15);
  EXPECT_LT(length(kept.body(30, "head").pose.position - kept.body(30, "spine").pose.position), 0.5);
}

TEST_F(Ragdolls, BonesThatOverlapAtTheReleaseAreNotThrownApart) {
  turn(kSpine, kUnitX, 120, 120);
  turn(kHead, kUnitX, 130, 130);  // into the hips
  const LoadedScene loaded = load(ragdoll(R"("release_time": 0.1)"), R"(, "gravity": [0, 0, 0])");
  EXPECT_EQ(loaded.scene.passing_pairs.size(), 3);
  const KeptFrames kept = baked(loaded);
  EXPECT_TRUE(is_near(kept.body(10, "head").pose.position, kept.body(0, "head").pose.position));
}

TEST_F(Ragdolls, AMeshOnABoneGoesWithItUnlessARuleFreesIt) {
  document["meshes"].push_back({{"primitives", {{{"attributes", {{"POSITION", 0}}}}}}});
  document["nodes"][kHead]["children"].push_back(add("nodes", {{"name", "plume"}, {"mesh", 1}}));
  const SceneDescription worn = load(ragdoll("")).scene;
  EXPECT_EQ(names_in(worn), "head hips spine ");
  EXPECT_EQ(worn.characters->items[0].skins.at(1).bones, std::vector<std::uint32_t>(3, 0));
  EXPECT_EQ(names_in(load(ragdoll("", R"(, "rules": [{"match": "plume", "type": "dynamic"}])")).scene),
            "head hips plume spine ");
}

TEST_F(Ragdolls, MistakesAreNamedWithTheirPlaceAndTheNearestMatch) {
  const std::string unknown = refusal_with(ragdoll(R"("bones": ["spnie"])"));
  EXPECT_TRUE(says(unknown, "scene.json"));
  EXPECT_TRUE(says(unknown, R"(ragdoll.bones[0]: model.gltf has no bone named "spnie"; did you mean "spine"?)"));
  EXPECT_TRUE(
      says(refusal_with(ragdoll(R"("overrides": [{"bones": "tail*"}])")), "use head, root, hips, spine or nose"));
  EXPECT_TRUE(says(refusal_with(ragdoll(R"("overrides": [{"bones": "*", "bend": [9, 1]}])")), "the lower first"));
  EXPECT_TRUE(says(refusal_with(ragdoll(R"("overrides": [{"bones": "hips", "mass": 9}])", R"(, "mass": 5)")),
                   "add up to 9 kg"));
  EXPECT_TRUE(says(refusal_with(ragdoll("", R"(, "release_time": 1)")), "has its own release_time"));
  EXPECT_TRUE(says(refusal_with(ragdoll("", R"(, "scale": [1, 2, 1])")), "give one positive number"));
  EXPECT_TRUE(says(refusal_with(ragdoll("", R"(, "skip": true)")), "skip every skinned mesh"));
  node().erase("skin");
  EXPECT_TRUE(says(refusal_with(ragdoll("")), "ragdoll: model.gltf has no skin"));
}

TEST_F(Ragdolls, ASkinnedBodyPlaysUntilItsReleaseAndThenFliesOnRigid) {
  walk(2);
  turn(kHips, kUnitY, 0, 120);
  const std::string shaped = R"({"name": "hero", "type": "kinematic", "shape": {"type": "mesh", "file": "model.gltf"})";
  for (const std::string& body : {imported(R"(, "release_time": 0.5)"), shaped + R"(, "release_time": 0.5})"}) {
    const LoadedScene loaded = load(body);
    EXPECT_THAT(loaded.warnings, testing::IsEmpty());
    const std::vector<Vec3> released =
        std::get<Mesh>(loaded.scene.shapes[loaded.scene.bodies[0].shape].parts[0].primitive).mesh->vertices;
    EXPECT_NEAR(bounds_of(released).centre().x, 1, 1e-3);
    const KeptFrames kept = baked(loaded);
    EXPECT_TRUE(is_near(kept.body(4, "hero").pose.position, {}));
    EXPECT_TRUE(is_near(kept.body(10, "hero").velocity, {2, -9.81 / 2, 0}, 2e-3));
    EXPECT_TRUE(is_near(kept.body(10, "hero").angular_velocity, kUnitY * (kPi / 3), 0.02));
  }
}

TEST_F(Ragdolls, AReleasedSkinLandsInThePoseThatItWasReleasedIn) {
  turn(kHips, kUnitZ, 0, 90);
  const KeptFrames kept = baked(load(std::string(kGround) + ", " + imported(R"(, "release_time": 2.1)"), "", 4));
  EXPECT_NEAR(to_parent(kept.body(40, "hero").pose, {-0.6, 1, 0}).y, 0.1, 1e-3);
}

}  // namespace
}  // namespace kiln
