#include <gtest/gtest.h>

#include <set>

#include "core/build/fracture/fracture.h"
#include "core/geometry/tessellate.h"
#include "core/rigid/inertia.h"
#include "core/run/bake.h"
#include "core/scene/find_body.h"
#include "core/text/text.h"
#include "io/cache/shot_record.h"
#include "io/scene/read_scene.h"
#include "tests/support/input_errors.h"
#include "tests/support/scratch_folder.h"

namespace kiln {
namespace {

using std::string;

const string kGround = R"({"name": "ground", "type": "static", "shape": {"type": "plane"}})";

string box(const string& name, const string& size, const string& position, const string& more = "") {
  return R"({"name": ")" + name + R"(", "shape": {"type": "box", "size": [)" + size + R"(]}, "position": [)" +
         position + "]" + (more.empty() ? "" : ", " + more) + "}";
}

class Destruction : public testing::Test, public FrameSink {
 protected:
  void load(const string& bodies, const string& more = "") {
    folder.write("scene.json", R"({"kiln": 1, "bodies": [)" + bodies + "]" + (more.empty() ? "" : ", " + more) + "}");
    LoadedScene loaded = read_scene(folder / "scene.json");
    scene = std::move(loaded.scene);
    warnings = std::move(loaded.warnings);
  }
  string refusal(const string& bodies, const string& more = "") {
    return refusal_of([&] { load(bodies, more); });
  }
  double bonded_strength() const {
    double sum = 0;
    for (const JointDescription& joint : scene.joints) sum += joint.break_force;
    return sum;
  }

  // One object for each piece of a fractured slab, with the six decimals that modelling programs write.
  void write_pieces(const string& file, double shrink) {
    string text;
    std::size_t first = 1;
    for (const Fragment& fragment : fracture({{{Box{{1, 0.5, 0.1}}}}}, {40, 2})) {
      const TriangleMesh mesh = tessellate(fragment.display).mesh;
      text += "o piece" + std::to_string(fragment.cell) + "\n";
      for (const Vec3& vertex : mesh.vertices) {
        const Vec3 p = vertex * shrink + fragment.pivot + Vec3{0, 0.5, 0};
        text += "v " + std::to_string(p.x) + " " + std::to_string(p.y) + " " + std::to_string(p.z) + "\n";
      }
      for (const auto& [a, b, c] : mesh.triangles) {
        text +=
            "f " + std::to_string(first + a) + " " + std::to_string(first + b) + " " + std::to_string(first + c) + "\n";
      }
      first += mesh.vertices.size();
    }
    folder.write(file, text);
  }

  void run() {
    frames.clear();
    bake(scene, {.threads = 1}, *this);
  }
  void begin(const Shot& given) override { shot = given; }
  void add(const Frame& frame) override { frames.push_back(frame); }
  void finish() override {}

  std::vector<Event> breaks() const {
    std::vector<Event> found;
    for (const Frame& frame : frames) {
      std::ranges::copy_if(frame.events, std::back_inserter(found),
                           [](const Event& e) { return e.kind == EventKind::kBreak; });
    }
    return found;
  }
  double moved(BodyId id, std::size_t frame) const {
    return length(frames.at(frame).bodies[id].pose.position - frames[0].bodies[id].pose.position);
  }

  ScratchFolder folder;
  SceneDescription scene;
  std::vector<string> warnings;
  Shot shot;
  std::vector<Frame> frames;
};

TEST_F(Destruction, PiecesTakeAfterTheWhole) {
  load(box("slab", "2, 1, 0.5", "1, 2, 3", R"("rotation": {"euler_xyz": [10, 20, 30]}, "material": "wood", "mass": 50,
      "velocity": [1, 0, 0], "angular_velocity": [0, 2, 1], "vanish_time": 3, "groups": "debris",
      "fracture": {"pieces": 12})"));
  ASSERT_EQ(scene.bodies.size(), 12);
  EXPECT_EQ(scene.bodies[0].name, "slab_00");
  EXPECT_EQ(scene.bodies[11].name, "slab_11");
  const std::vector<BodyInertia> inertias = body_inertias(scene);
  double mass = 0;
  Vec3 moment;
  for (BodyId id = 0; id < 12; ++id) {
    const BodyDescription& piece = scene.bodies[id];
    const Vec3 arm = piece.pose.position - Vec3{1, 2, 3};
    mass += inertias[id].mass;
    moment += arm * inertias[id].mass;
    EXPECT_LT(length(piece.velocity - kUnitX - cross({0, 2, 1}, arm)), 1e-12);
    EXPECT_EQ(scene.materials[piece.material].name, "wood");
    EXPECT_EQ(piece.vanish_time, 3);
    EXPECT_EQ(piece.groups, 2);
    const InnerFaces inner = tessellate(scene.shapes[piece.display]).inner;
    EXPECT_GT(inner.triangles, 0);
    EXPECT_EQ(scene.materials[inner.material].name, "wood_inner");
  }
  EXPECT_NEAR(mass, 50, 1e-12);
  EXPECT_LT(length(moment), 1e-11);
}

TEST_F(Destruction, ARoundBodyKeepsItsMass) {
  load(R"({"shape": {"type": "cylinder", "radius": 1, "height": 2}, "fracture": {"pieces": 5}})");
  double mass = 0;
  for (const BodyInertia& inertia : body_inertias(scene)) mass += inertia.mass;
  EXPECT_NEAR(mass, 2000 * kPi, 1e-9);
}

TEST_F(Destruction, TheCacheCarriesInnerFaces) {
  load(box("a", "1, 1, 1", "0, 0, 0", R"("fracture": {"pieces": 2, "inner_material": "ice"})"),
       R"("time": {"duration": 0.04})");
  run();
  const Shot cached = shot_from(shot_record(shot)).shot;
  const InnerFaces inner = tessellate(cached.shapes[cached.bodies[0].display]).inner;
  EXPECT_EQ(inner.triangles, tessellate(scene.shapes[scene.bodies[0].display]).inner.triangles);
  EXPECT_EQ(cached.materials[inner.material].name, "ice");
}

TEST_F(Destruction, ABondIsAsStrongAsItsSharedFace) {
  // In centimetres, so that the face of 0.5 m x 0.2 m bears 1e5 N and 1e6 x 0.5 x 0.2^2 / 6 N m.
  const string a = box("a", "100, 10, 20", "0, 5, 0"), b = box("b", "100, 10, 20", "50, 15, 0");
  const string settings = R"("units": "cm", "glue": [{"bodies": "*", "strength": 1e6}])";
  for (const string& bodies : {a + "," + b, b + "," + a}) {
    load(bodies, settings);
    ASSERT_EQ(scene.joints.size(), 1);
    const JointDescription& bond = scene.joints[0];
    EXPECT_EQ(bond.type, JointType::kGlue);
    EXPECT_EQ(bond.a, 0);
    EXPECT_LT(length(bond.anchor - Vec3{25, 10, 0}) + length(bond.axis - kUnitY), 1e-12);
    EXPECT_NEAR(bond.break_force / 100, 1e5, 1e-6);
    EXPECT_NEAR(bond.break_torque / 1e4, 1e6 * 0.5 * 0.04 / 6, 1e-6);
  }
}

TEST_F(Destruction, BricksBondOverFacesAndNotAtEdges) {
  const string bricks =
      kGround + "," +
      box("brick", "0.3, 0.1, 0.2", "0, 0.05, 0", R"("grid": {"count": [3, 3, 1], "spacing": [0.3, 0.1, 0]})");
  load(bricks, R"("glue": [{"bodies": "brick_*", "strength": 1}])");
  EXPECT_EQ(scene.joints.size(), 12);
  EXPECT_NEAR(bonded_strength(), 6 * 0.06 + 6 * 0.02, 1e-12);
  load(bricks,
       R"("glue": [{"bodies": "brick_*", "to": "ground", "strength": 100}, {"bodies": "brick_*", "strength": 1}])");
  EXPECT_EQ(scene.joints.size(), 15);
  EXPECT_NEAR(bonded_strength(), 6 * 0.06 + 6 * 0.02 + 100 * 3 * 0.06, 1e-12);
  EXPECT_TRUE(warnings.empty());
}

TEST_F(Destruction, ACompoundHasOneBondWithEachNeighbour) {
  load(kGround + R"(, {"name": "stool", "shape": {"type": "compound", "parts": [
      {"shape": {"type": "box", "size": [0.1, 1, 0.1]}, "position": [-1, 0.5, 0]},
      {"shape": {"type": "box", "size": [0.3, 1, 0.1]}, "position": [1, 0.5, 0]}]}})",
       R"("glue": {"bodies": "stool", "to": "ground", "strength": 1})");
  ASSERT_EQ(scene.joints.size(), 1);
  EXPECT_NEAR(bonded_strength(), 0.04, 1e-12);
  EXPECT_LT(length(scene.joints[0].anchor - Vec3{0.5, 0, 0}) + length(scene.joints[0].axis - kUnitY), 1e-12);
}

TEST_F(Destruction, ImportedPiecesBondLikeTheOriginals) {
  load(box("slab", "2, 1, 0.2", "0, 0.5, 0", R"("fracture": {"pieces": 40, "seed": 2, "glue": 1})"));
  const double area = bonded_strength();
  write_pieces("exact.obj", 1);
  for (const string form : {"hull", "concave"}) {
    load(R"({"import": "exact.obj", "as": ")" + form + "\"}", R"("glue": [{"bodies": "piece*", "strength": 1}])");
    EXPECT_NEAR(bonded_strength() / area, 1, 1e-3) << form;
  }
  write_pieces("loose.obj", 0.98);
  load(R"({"import": "loose.obj"})", R"("glue": [{"bodies": "piece*", "strength": 1}])");
  EXPECT_TRUE(says(warnings.at(0), "nothing was bonded"));
  load(R"({"import": "loose.obj"})", R"("glue": [{"bodies": "piece*", "strength": 1, "gap": 0.01}])");
  EXPECT_NEAR(bonded_strength() / area, 0.93, 0.04);
}

TEST_F(Destruction, SaysWhatIsWrong) {
  const auto cube = [](const string& more) { return box("a", "1, 1, 1", "0, 1, 0", more); };
  EXPECT_TRUE(says(refusal(cube(R"("fracture": 10)")), R"({"pieces": 100})"));
  EXPECT_TRUE(says(refusal(cube(R"("fracture": {"pieces": 0})")), "fracture.pieces"));
  EXPECT_TRUE(says(refusal(cube(R"("fracture": {"pieces": 2, "glue": true})")), "pascals"));
  EXPECT_TRUE(says(refusal(cube(R"("inertia": [1, 1, 1], "fracture": {"pieces": 2})")), "has its own"));
  EXPECT_TRUE(says(refusal(cube(R"("fracture": {"pieces": 2, "focus": {"point": [9, 0, 0], "radius": 1}})")),
                   "does not reach"));
  EXPECT_TRUE(
      says(refusal(R"({"type": "static", "shape": {"type": "plane"}, "fracture": {"pieces": 2}})"), "use a box"));
  EXPECT_TRUE(says(refusal(cube(""), R"("glue": [{"bodies": "b*", "strength": 1}])"), "no body's name matches"));
  EXPECT_TRUE(says(refusal(cube(""), R"("glue": [{"bodies": "a", "strength": 0}])"), "glue[0].strength"));
  load(kGround + "," + cube(R"("fracture": {"pieces": 2, "glue": {"strength": 1, "to": "ground"}})"));
  EXPECT_TRUE(says(warnings.at(0), "nothing was bonded to this"));
}

// A beam of 100 kg and 1 m, glued by its end, bends its joint with m g / 2. Its section is 0.2 m wide and 0.1 m high.
TEST_F(Destruction, ACantileverBreaksAtItsPredictedLoad) {
  const double stress = 100 * 9.81 * 0.5 / (0.2 * 0.1 * 0.1 / 6);
  const string bodies = box("beam", "1, 0.1, 0.2", "0.5, 0, 0", R"("mass": 100)") + "," +
                        box("wall", "1, 1, 1", "-0.5, 0, 0", R"("type": "static")");
  for (const double margin : {1.01, 0.99}) {
    load(bodies,
         R"("time": {"duration": 0.4}, "glue": [{"bodies": "*", "strength": )" + number_text(margin * stress) + "}]");
    run();
    EXPECT_EQ(breaks().size(), margin > 1 ? 0 : 1);
    EXPECT_EQ(moved(0, 10) < 1e-9, margin > 1);
  }
}

TEST_F(Destruction, AHangingBlockTearsOffAtItsWeightButAStandingOneNever) {
  const double stress = 1000 * 9.81;
  for (const auto& [height, margin, count] : {std::tuple("-1", 1.01, 0), {"-1", 0.99, 1}, {"1", 0.01, 0}}) {
    load(box("block", "1, 1, 1", string("0, ") + height + ", 0") + "," +
             box("slab", "2, 1, 2", "0, 0, 0", R"("type": "static")"),
         R"("time": {"duration": 0.2}, "glue": [{"bodies": "*", "strength": )" + number_text(margin * stress) + "}]");
    run();
    EXPECT_EQ(breaks().size(), count) << height << " " << margin;
  }
}

TEST_F(Destruction, AnImportedWallStands) {
  write_pieces("wall.obj", 1);
  load(kGround + R"(, {"import": "wall.obj"})",
       R"("time": {"duration": 1}, "glue": [{"bodies": "*", "strength": 1e6}])");
  run();
  EXPECT_TRUE(breaks().empty());
  EXPECT_EQ(frames.back().metrics.awake_bodies, 0);
  for (BodyId id = 0; id < scene.bodies.size(); ++id) EXPECT_LT(moved(id, 25), 1e-6);
}

TEST_F(Destruction, AWallSleepsUntilItIsHitAndThenBreaksThere) {
  const Vec3 target{1.3, 1.2, 0};
  load(kGround + "," + box("wall", "4, 1.6, 0.2", "0, 0.8, 0", R"("material": "concrete",
               "fracture": {"pieces": 60, "glue": {"strength": 3e5, "to": "ground"}})") +
           R"(, {"name": "ball", "shape": {"type": "sphere", "radius": 0.2}, "mass": 200, "appear_time": 1,
                 "position": [1.3, 1.2, 0.5], "velocity": [0, 0, -8]})",
       R"("time": {"duration": 1.4})");
  run();
  const BodyId first = find_body(scene, "wall_00");
  int fallen = 0;
  for (BodyId id = first; id < scene.bodies.size(); ++id) {
    EXPECT_TRUE(frames[24].bodies[id].asleep);
    EXPECT_LT(moved(id, 24), 1e-6);
    if (scene.bodies[id].pose.position.x < -1) {
      EXPECT_LT(moved(id, 35), 1e-3);
    }
    fallen += moved(id, 35) > 0.1 ? 1 : 0;
  }
  EXPECT_GT(fallen, 2);
  std::set<std::pair<BodyId, BodyId>> broken;
  for (const Event& event : breaks()) {
    EXPECT_GT(event.time, 1);
    broken.emplace(event.a, event.b);
  }
  EXPECT_LT(length(breaks().at(0).point - target), 1);
  const auto holds_a_chunk = [&](const JointDescription& bond) {
    return !broken.contains({bond.a, bond.b}) && moved(bond.a, 35) > 0.1;
  };
  EXPECT_TRUE(std::ranges::any_of(scene.joints, holds_a_chunk));
}

string many_pieces(double strength, const string& to = "") {
  return R"("fracture": {"pieces": 150, "glue": {"strength": )" + number_text(strength) +
         (to.empty() ? "" : R"(, "to": ")" + to + '"') + "}}";
}

TEST_F(Destruction, ALargeWallStandsExactlyStillAndSleeps) {
  load(kGround + "," + box("wall", "4, 2, 0.2", "0, 1, 0", many_pieces(3e5, "ground")), R"("time": {"duration": 0.4})");
  run();
  EXPECT_TRUE(breaks().empty());
  EXPECT_EQ(frames.back().metrics.awake_bodies, 0);
  for (BodyId id = 0; id < scene.bodies.size(); ++id) EXPECT_LT(moved(id, 10), 1e-12);
}

// The root of a beam of 1 m by 0.2 m bears a stress of 3 density g length^2 / height.
TEST_F(Destruction, ALargeCantileverFallsOnlyIfItsGlueIsTooWeak) {
  const double stress = 3 * 1000 * 9.81 / 0.2;
  for (const double margin : {1.25, 0.8}) {
    load(box("beam", "1, 0.2, 0.2", "0.5, 0, 0", many_pieces(margin * stress, "wall")) + "," +
             box("wall", "1, 1, 1", "-0.5, 0, 0", R"("type": "static")"),
         R"("time": {"duration": 0.4})");
    run();
    double farthest = 0;
    for (BodyId id = 0; id < scene.bodies.size(); ++id) farthest = std::max(farthest, moved(id, 10));
    EXPECT_EQ(breaks().empty(), margin > 1);
    EXPECT_TRUE(margin > 1 ? farthest < 1e-9 : farthest > 0.1) << margin << ": " << farthest;
  }
}

TEST_F(Destruction, ALargeClusterTumblesAndLandsLikeTheWholeBody) {
  const string motion = R"("angular_velocity": [1, 0.5, 2], "velocity": [1, 0, 0])",
               time = R"("time": {"duration": 0.6})";
  load(kGround + "," + box("slab", "1, 0.3, 0.6", "0, 1, 0", motion), time);
  run();
  const Pose whole = frames[8].bodies[1].pose;  // the last in flight
  const double height = frames.back().metrics.potential_energy;
  load(kGround + "," + box("slab", "1, 0.3, 0.6", "0, 1, 0", motion + ", " + many_pieces(1e12)), time);
  run();
  EXPECT_TRUE(breaks().empty());
  for (BodyId id = 1; id < scene.bodies.size(); ++id) {
    const Vec3 expected = to_parent(whole, scene.bodies[id].pose.position - kUnitY);
    EXPECT_LT(length(frames[8].bodies[id].pose.position - expected), 1e-9) << id;
  }
  EXPECT_NEAR(frames.back().metrics.potential_energy / height, 1, 0.01);
}

TEST_F(Destruction, ALargeClusterKeepsItsShapeAndEnergyThroughALongTumble) {
  load(box("slab", "1, 0.3, 0.6", "0, 0, 0", R"("angular_velocity": [3, 2, 8], )" + many_pieces(1e7)),
       R"("time": {"duration": 4, "fps": 24}, "gravity": [0, 0, 0], "solver": {"quality": "draft"})");
  run();
  EXPECT_TRUE(breaks().empty());
  EXPECT_NEAR(frames.back().metrics.kinetic_energy / frames[0].metrics.kinetic_energy, 1, 1e-5);
  const auto distance = [](const Frame& frame, BodyId id) {
    return length(frame.bodies[id].pose.position - frame.bodies[0].pose.position);
  };
  for (BodyId id = 1; id < scene.bodies.size(); ++id)
    EXPECT_NEAR(distance(frames.back(), id), distance(frames[0], id), 1e-12);
}

}  // namespace
}  // namespace kiln
