// The builder serves scenes that no file describes.
#include "core/build/build_scene.h"

#include <gtest/gtest.h>

#include "tests/support/input_errors.h"

namespace kiln {
namespace {

// One mesh, a tetrahedron, under any name.
class AssetsInMemory : public Assets {
 public:
  const spec::Scene& scene(const spec::FilePath& /*file*/) override { throw InputError("no scenes here"); }
  HeightMap height_map(const std::string& /*path*/) override { throw InputError("no height maps here"); }
  std::map<std::int64_t, std::string> sequence(const std::string& /*pattern*/) override { return {}; }

  MeshFile mesh(const std::string& /*path*/, const StageChoice& /*choice*/) override {
    ++meshes_read;
    MeshFile file;
    file.nodes.push_back({.name = "rock", .surfaces = {0}});
    const TriangleMesh mesh{{{}, kUnitX, kUnitY, kUnitZ}, {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}};
    file.surfaces.push_back({std::make_shared<RenderMesh>(render_mesh_of(mesh))});
    return file;
  }

  int meshes_read = 0;
};

spec::Body rock(const std::string& name) {
  spec::Mesh mesh;
  mesh.file.set({"rock", "rock", "rock"});
  spec::Body body;
  body.name.set(name);
  body.shape.set(mesh);
  return body;
}

TEST(BuildScene, GeneratesFracturesAndConvertsWithoutAFile) {
  spec::Scatter scatter;
  spec::Bounds region;
  region.min.set({5, 0, 0});
  region.max.set({25, 20, 20});
  scatter.count.set(3);
  scatter.region.set(region);
  spec::Fracture fracture;
  fracture.pieces.set(2);
  fracture.glue.set(1e5);
  spec::Body many = rock("many"), broken = rock("broken");
  many.scatter.set(scatter);
  broken.settings.fracture.set(fracture);
  spec::Scene given;
  given.settings.units.set(LengthUnit::kCentimetre);
  given.bodies.set({many, broken});

  AssetsInMemory assets;
  const SceneDescription scene = build_scene(given, assets).scene;
  std::vector<std::string> names;
  for (const BodyDescription& body : scene.bodies) names.push_back(body.name);
  EXPECT_EQ(names, (std::vector<std::string>{"broken_0", "broken_1", "many_0", "many_1", "many_2"}));
  ASSERT_EQ(scene.joints.size(), 1U);
  EXPECT_EQ(scene.joints[0].type, JointType::kGlue);
  EXPECT_DOUBLE_EQ(scene.gravity.y, -981);
  EXPECT_DOUBLE_EQ(scene.materials[scene.bodies[2].material].density, 1e-3);
  EXPECT_EQ(assets.meshes_read, 1);
}

TEST(BuildScene, HoldsEverySourceToTheDeclaredLimits) {
  EXPECT_TRUE(says(refusal_of([] { spec::Sphere().radius.set(-1); }), "expected a positive number, but found -1"));
  EXPECT_TRUE(says(refusal_of([] { spec::Fracture().pieces.set(0); }), "from 1 to 200000"));
  EXPECT_TRUE(says(refusal_of([] { spec::Hull().points.set({{}, kUnitX}); }), "at least 4"));

  spec::Body body;
  body.shape.set(spec::Sphere());
  spec::Scene given;
  given.bodies.set({body});
  AssetsInMemory assets;
  EXPECT_TRUE(says(refusal_of([&] { build_scene(given, assets); }), R"(the key "radius" is missing)"));
}

}  // namespace
}  // namespace kiln
