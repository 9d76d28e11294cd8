#include <gtest/gtest.h>

#include "core/geometry/shown_mesh.h"
#include "core/run/bake.h"
#include "io/cache/shot_record.h"
#include "io/export/preview/preview.h"
#include "io/platform/input_file.h"
#include "io/scene/read_scene.h"
#include "tests/support/input_errors.h"
#include "tests/support/scratch_folder.h"

namespace kiln {
namespace {

class CrackKeys : public testing::Test, public FrameSink {
 protected:
  // A slab that is longest along its z and thinnest along its x.
  void load(const std::string& fracture, const std::string& more = R"("position": [0, 0.6, 0])") {
    folder.write("scene.json", R"({"kiln": 1, "time": {"duration": 0.4}, "bodies": [
        {"name": "a", "shape": {"type": "box", "size": [0.1, 1, 4]}, "fracture": {)" +
                                   fracture + "}, " + more + R"(},
        {"name": "ground", "type": "static", "shape": {"type": "plane"}}]})");
    scene = read_scene(folder / "scene.json").scene;
  }
  std::string refusal(const std::string& fracture) {
    return refusal_of([&] { load(fracture); });
  }
  Vec3 mean_size() const {
    Vec3 sum;
    for (std::size_t i = 0; i + 1 < scene.bodies.size(); ++i)
      sum += bounds_of(tessellate(scene.shapes[scene.bodies[i].shape]).mesh.vertices).size();
    return sum / static_cast<double>(scene.bodies.size() - 1);
  }
  std::vector<Pose> baked_poses() {
    poses.clear();
    bake(scene, {.threads = 1}, *this);
    return poses;
  }

  void begin(const Shot& given) override { shot = given; }
  void add(const Frame& frame) override {
    for (const BodySample& body : frame.bodies) poses.push_back(body.pose);
  }
  void finish() override {}

  ScratchFolder folder;
  SceneDescription scene;
  Shot shot;
  std::vector<Pose> poses;
};

TEST_F(CrackKeys, RadialCracksGoThroughTheThinnestWayFromAPointInTheWorld) {
  load(R"("pieces": 50, "pattern": "radial", "impact": [6, 3.2, 0], "glue": 1e6)",
       R"("position": [5, 3, 0], "rotation": {"euler_xyz": [0, 90, 0]})");
  ASSERT_EQ(scene.bodies.size(), 51);
  EXPECT_NEAR(mean_size().x, 0.1, 1e-12);
  const auto is_near = [](const BodyDescription& body) { return length(body.pose.position - Vec3{6, 3.2, 0}) < 0.3; };
  EXPECT_GT(std::ranges::count_if(scene.bodies, is_near), 12);  // of 3.5, were they spread evenly
  EXPECT_GE(scene.joints.size(), 50);
  load(R"("pieces": 50, "pattern": "radial", "normal": [0, 2, 0])");
  EXPECT_NEAR(mean_size().y, 1, 1e-12);
}

TEST_F(CrackKeys, SplintersRunTheLongestWayOrAlongTheGrain) {
  load(R"("pieces": 60, "pattern": "splinters")");
  EXPECT_GT(mean_size().z, 5 * mean_size().y);
  load(R"("pieces": 60, "pattern": "splinters", "grain": [0, 1, 0])");
  EXPECT_GT(mean_size().y, 3 * mean_size().z);
}

TEST_F(CrackKeys, RoughnessChangesNoMotionAndComesThroughTheCache) {
  load(R"("pieces": 8, "glue": 2e3)");
  const std::vector<Pose> flat = baked_poses();
  load(R"("pieces": 8, "glue": 2e3, "roughness": 1, "detail": 0.03)");
  EXPECT_TRUE(baked_poses() == flat);
  const Shot cached = shot_from(shot_record(shot)).shot;
  const RenderMesh mesh = shown_mesh(cached.shapes[cached.bodies[0].display], ShownGeometry::kDisplay);
  EXPECT_GT(mesh.triangles.size(), 200);
  EXPECT_EQ(mesh.vertices, shown_mesh(scene.shapes[scene.bodies[0].display], ShownGeometry::kDisplay).vertices);
}

TEST_F(CrackKeys, ThePreviewShowsRoughCracks) {
  const auto page_size = [&](const std::string& keys) {
    load(keys);
    AtomicFile file(folder / "shot.html");
    bake(scene, {.threads = 1}, *make_preview_sink(file, {}));
    file.commit();
    return std::filesystem::file_size(folder / "shot.html");
  };
  const std::size_t flat = page_size(R"("pieces": 2)"),
                    rough = page_size(R"("pieces": 2, "roughness": 0.5, "detail": 0.03)");
  const RenderMesh mesh = shown_mesh(scene.shapes[scene.bodies[0].display], ShownGeometry::kDisplay);
  EXPECT_GT(mesh.triangles.size(), 200);
  EXPECT_GT(rough, flat + 2 * 6 * mesh.triangles.size());  // two pieces, with three indices of 16 bits to a triangle
}

TEST_F(CrackKeys, SayWhatIsWrong) {
  EXPECT_TRUE(says(refusal(R"("pieces": 9, "grain": [1, 0, 0])"), R"(add "pattern": "splinters")"));
  EXPECT_TRUE(says(refusal(R"("pieces": 9, "impact": [1, 0, 0])"), R"(add "pattern": "radial")"));
  EXPECT_TRUE(says(refusal(R"("pieces": 9, "detail": 1)"), R"(add a "roughness")"));
  EXPECT_TRUE(says(refusal(R"("pieces": 2, "pattern": "radial")"), "at least 3 pieces"));
  EXPECT_TRUE(says(refusal(R"("pieces": 9, "pattern": "radial", "normal": [0, 0, 0])"), "fracture.normal"));
  EXPECT_TRUE(says(refusal(R"("pieces": 9, "pattern": "radial", "impact": [0, 3, 0])"), "misses the body"));
  EXPECT_TRUE(says(refusal(R"("pieces": 9, "pattern": "radial", "impact": [0, 1, 0],
                              "focus": {"point": [0, 1, 0], "radius": 1})"),
                   "remove this or focus"));
  EXPECT_TRUE(says(refusal(R"("pieces": 9, "roughness": 1, "detail": 1e-5)"), "the limit is 5000000"));
  EXPECT_TRUE(says(refusal(R"("pieces": 200000, "roughness": 1)"), "use fewer pieces"));
}

}  // namespace
}  // namespace kiln
