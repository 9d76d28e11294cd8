#include <gmock/gmock.h>

#include "core/geometry/mass_properties.h"
#include "core/mesh/topology.h"
#include "io/scene/scene_hasher.h"
#include "tests/io/deformable/deformable_scenes.h"
#include "tests/support/scratch_folder.h"

namespace kiln {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string kLine = R"("type": "rope", "from": [0, 2, 0], "to": [2, 2, 0])";
const std::string kSheet = R"("type": "cloth", "size": [2, 1], "resolution": 2)";
const std::string kBlock = R"("type": "soft_body", "shape": {"type": "box", "size": [1, 1, 1]}, "cell_size": 0.5)";
const std::string kBalloon = R"("type": "shell", "shape": {"type": "sphere", "radius": 1})";
const std::string kFur = R"("type": "hair", "body": "head", "length": 0.5, "count": 20)";
const std::string kHead = R"("bodies": [
    {"name": "head", "shape": {"type": "sphere", "radius": 1}, "position": [0, 5, 0]},
    {"name": "ground", "type": "static", "shape": {"type": "plane"}}], )";

std::string with_mesh(const std::string& type, const std::string& vertices, const std::string& triangles) {
  return R"("type": ")" + type + R"(", "shape": {"type": "mesh", "vertices": [)" + vertices + R"(], "triangles": [)" +
         triangles + "]}";
}

double mass_with(const std::string& keys, const std::string& more = {}) {
  const SceneDescription scene = with_deformables("{" + keys + "}", more).scene;
  return mass_of(deformables_of(scene).front(), scene);
}

TEST(ReadDeformables, ASlackRopeStartsAsACatenaryOfItsLength) {
  const double whole = 2 * std::sinh(1.0);
  const auto points = deformable_with(kLine + R"(, "segments": 100, "length": )" + std::to_string(whole)).points;
  ASSERT_EQ(points.size(), 101U);
  EXPECT_EQ(points.back(), (Vec3{2, 2, 0}));
  for (std::size_t i = 1; i < points.size(); ++i) {
    EXPECT_NEAR(length(points[i] - points[i - 1]), whole / 100, 1e-7);
    EXPECT_NEAR(points[i].y, 2 + std::cosh(points[i].x - 1) - std::cosh(1.0), 1e-4);
  }
  const std::string steep = R"("type": "rope", "from": [0, 0, 0], "to": [0, 1, 0], "length": 3, "mass_per_length": 1)";
  EXPECT_NEAR(mass_with(steep), 3, 1e-6);
}

TEST(ReadDeformables, AModulusMakesARopeASolidRod) {
  EXPECT_EQ(std::get<Rope>(deformable_with(kLine).form).stretch_stiffness, kInfinity);
  const auto rod = std::get<Rope>(deformable_with(kLine + R"(, "radius": 0.1, "youngs_modulus": 1e8)").form);
  EXPECT_NEAR(rod.stretch_stiffness, 1e6 * kPi, 1e-6);
  EXPECT_NEAR(rod.bend_stiffness, 1e4 * kPi / 4, 1e-9);
  EXPECT_NEAR(mass_with(kLine + R"(, "radius": 0.1, "material": {"density": 500})"), 10 * kPi, 1e-9);
}

TEST(ReadDeformables, MaterialsAreInSiWhateverTheUnitOfLength) {
  const std::string cm = R"("units": "cm", )";
  const auto rope = std::get<Rope>(
      deformable_with(kLine + R"(, "mass_per_length": 1, "stretch_stiffness": 1, "bend_stiffness": 1)", cm).form);
  EXPECT_DOUBLE_EQ(rope.radius, 0.5);
  EXPECT_DOUBLE_EQ(rope.mass_per_length, 0.01);
  EXPECT_DOUBLE_EQ(rope.stretch_stiffness, 100);
  EXPECT_DOUBLE_EQ(rope.bend_stiffness, 1e6);
  const auto cloth = std::get<Cloth>(deformable_with(kSheet + R"(, "fabric": "denim")", cm).form);
  EXPECT_DOUBLE_EQ(cloth.mass_per_area, 0.4e-4);
  EXPECT_DOUBLE_EQ(cloth.stretch_stiffness, 6000);
  EXPECT_DOUBLE_EQ(cloth.bend_stiffness, 1);
  const auto solid = std::get<SoftSolid>(deformable_with(kBlock + R"(, "yield_stress": 500)", cm).form);
  EXPECT_DOUBLE_EQ(solid.youngs_modulus, 1000);
  EXPECT_DOUBLE_EQ(solid.yield_stress, 5);
  EXPECT_DOUBLE_EQ(std::get<Shell>(deformable_with(kBalloon, cm).form).pressure, 10);
  EXPECT_NEAR(mass_with(kBlock, cm), 1e-3, 1e-15);
}

TEST(ReadDeformables, ARectangleRunsInRowsFromTheTopAndFacesUp) {
  for (const auto& [up, top_left] : {std::pair{"y", Vec3{-1, 0, -0.5}}, {"z", Vec3{-1, 0.5, 0}}}) {
    const DeformableDescription item = deformable_with(kSheet, R"("up": ")" + std::string(up) + "\", ");
    ASSERT_EQ(item.points.size(), 6U);
    EXPECT_EQ(item.points[0], top_left);
    const TriangleMesh mesh{item.points, std::get<Cloth>(item.form).triangles};
    for (const Triangle& triangle : mesh.triangles) EXPECT_GT(max_component(area_vector(mesh, triangle)), 0);
  }
  EXPECT_EQ(deformable_with(kSheet + R"(, "upright": true, "position": [0, 3, 0])").points[2], (Vec3{1, 3.5, 0}));
  EXPECT_NEAR(mass_with(kSheet), 0.3, 1e-12);
}

TEST(ReadDeformables, APointBelongsToTheFirstPinThatChoosesIt) {
  const LoadedScene loaded = with_deformables("{" + kSheet + R"(, "pins": [
      {"at": ["top_left", "bottom_right"], "body": "head"}, {"at": "left", "release_time": 2}, {"points": [5]},
      {"region": {"min": [0, 0, -1], "max": [1, 1, 0]}}, {"region": {"centre": [9, 9, 9], "radius": 1}}]})",
                                              kHead);
  const std::vector<Pin>& pins = deformables_of(loaded.scene).front().pins;
  ASSERT_EQ(pins.size(), 3U);
  EXPECT_THAT(pins[0].points, ElementsAre(0, 5));
  EXPECT_EQ(loaded.scene.bodies.at(pins[0].body).name, "head");
  EXPECT_THAT(pins[1].points, ElementsAre(3));
  EXPECT_EQ(pins[1].release_time, 2);
  EXPECT_THAT(pins[2].points, ElementsAre(1, 2));
  EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr("earlier pins hold all"), HasSubstr("move or enlarge")));
}

TEST(ReadDeformables, HairStandsOnItsBodyWithinItsRegion) {
  const std::string keys = kFur + R"(, "region": {"min": [-1, 5.5, -1], "max": [1, 7, 1]})";
  const DeformableDescription hair = deformable_with(keys, kHead);
  ASSERT_EQ(hair.points.size(), 20U * 9);
  ASSERT_EQ(hair.pins.at(0).points.size(), 20U);
  EXPECT_TRUE(hair.pins[0].clamps);
  EXPECT_FALSE(hair.self_collision);
  for (const std::uint32_t root : hair.pins[0].points) {
    EXPECT_GE(hair.points[root].y, 5.5);
    EXPECT_NEAR(length(hair.points[root] - Vec3{0, 5, 0}), 1.001, 1e-3);
    EXPECT_NEAR(length(hair.points[root + 8] - Vec3{0, 5, 0}), 1.5, 2e-3);
  }
  EXPECT_EQ(deformable_with(keys, kHead).points, hair.points);
  EXPECT_NE(deformable_with(keys + R"(, "seed": 1)", kHead).points, hair.points);
}

TEST(ReadDeformables, SolidsAndShellsKeepTheirShapes) {
  const DeformableDescription block = deformable_with(kBlock + R"(, "squash": [1, 0, 1], "position": [0, 2, 0])");
  EXPECT_EQ(bounds_of(block.points).size(), splat(1));
  EXPECT_EQ(bounds_of(block.start_points), (Aabb{{-0.5, 2, -0.5}, {0.5, 2, 0.5}}));
  const DeformableDescription ball =
      deformable_with(R"("type": "soft_body", "shape": {"type": "sphere", "radius": 1})");
  ASSERT_FALSE(std::get<SoftSolid>(ball.form).display_points.empty());
  for (const Embedded& shown : std::get<SoftSolid>(ball.form).display_points) {
    Vec3 point;
    for (int i = 0; i < 4; ++i) point += ball.points[shown.points[i]] * shown.weights[i];
    ASSERT_NEAR(length(point), 1, 0.01);
  }
  const DeformableDescription balloon = deformable_with(kBalloon);
  EXPECT_TRUE(is_closed({balloon.points, std::get<Shell>(balloon.form).triangles}));
  EXPECT_NEAR(mass_with(kBalloon) / (0.5 * 4 * kPi), 1, 0.01);
}

TEST(ReadDeformables, RoundShellsHaveEvenTriangles) {
  const std::pair<std::string, double> volumes[] = {{R"("cylinder", "radius": 1, "height": 5)", 5 * kPi},
                                                    {R"("cylinder", "radius": 3, "height": 0.5)", 4.5 * kPi},
                                                    {R"("capsule", "radius": 1, "length": 5)", (5 + 4.0 / 3) * kPi},
                                                    {R"("capsule", "radius": 1, "length": 0.001)", 4.0 / 3 * kPi}};
  for (const auto& [shape, volume] : volumes) {
    const DeformableDescription item = deformable_with(R"("type": "shell", "shape": {"type": )" + shape + "}");
    const TriangleMesh skin{item.points, std::get<Shell>(item.form).triangles};
    EXPECT_TRUE(is_closed(skin)) << shape;
    EXPECT_LT(skin.vertices.size(), 400U) << shape;
    EXPECT_NEAR(enclosed_mass_properties(skin).volume / volume, 1, 0.04) << shape;
    const double mean_area = surface_area(skin) / static_cast<double>(skin.triangles.size());
    for (const Triangle& triangle : skin.triangles)
      ASSERT_GT(length(area_vector(skin, triangle)), 0.4 * mean_area) << shape;
  }
}

TEST(ReadDeformables, WarnsOfAClothThatCannotBendAndOfAKeyThatMovesNothing) {
  const ScratchFolder folder;
  folder.write("plane.obj", "v 0 0 0\nv 2 0 0\nv 2 0 2\nv 0 0 2\nf 1 2 3 4\n");
  const auto warnings_with = [&](const std::string& keys) {
    folder.write("s.json", R"({"kiln": 1, "deformables": [
        {"type": "cloth", "shape": {"type": "mesh", "file": "plane.obj"})" +
                               keys + "}]}");
    return read_scene(folder / "s.json").warnings;
  };
  EXPECT_THAT(warnings_with(""), ElementsAre(HasSubstr(R"(as with "edge_length": 0.09)")));
  const std::string keyed = R"(, "edge_length": 1, "pins": [{"at": "edges", "keys": [)";
  const std::string key = R"({"time": 1, "position": [0, 1, 0]}]}])";
  EXPECT_THAT(warnings_with(keyed + key), ElementsAre(HasSubstr("one key moves nothing")));
  EXPECT_THAT(warnings_with(keyed + R"({"time": 0}, )" + key), ElementsAre());
}

TEST(ReadDeformables, APinTakesADeformableButNoBodyThatWasFractured) {
  const auto refusal = [](const std::string& name) {
    return refusal_of([&] {
      with_deformables(
          "{" + kLine + R"(, "pins": [{"at": "end", "body": ")" + name + R"("}]}, {"name": "sail", )" + kSheet + "}",
          R"("bodies": [{"name": "jar", "shape": {"type": "box", "size": [1, 1, 1]},
                                      "fracture": {"pieces": 2}}], )");
    });
  };
  EXPECT_EQ(refusal("sail"), "accepted");
  EXPECT_TRUE(says(refusal("jar"), "did you mean \"jar_0"));
}

TEST(ReadDeformables, AnIncludeNamesAndPlacesThemWithTheirPins) {
  const ScratchFolder folder;
  folder.write("sheet.obj", "v 1 0 1\nv 0 0 0\nv 1 0 0\nv 0 0 1\nf 2 4 1 3\n");
  const auto read_with = [&](const std::string& pin) {
    folder.write("part.json", R"({"kiln": 1, "shapes": {"sheet": {"type": "mesh", "file": "sheet.obj"}},
        "bodies": [{"name": "peg", "shape": {"type": "sphere", "radius": 0.1}}],
        "deformables": [{"type": "cloth", "shape": "sheet", "velocity": [1, 0, 0], "pins": [)" +
                                  pin + "]}]}");
    return read_scene(folder / "all.json").scene;
  };
  folder.write("all.json", R"({"kiln": 1, "include": [
      {"file": "part.json", "name": "tent", "position": [5, 0, 0], "rotation": {"axis": [0, 0, 1], "degrees": 90}}]})");
  const SceneDescription scene = read_with(R"({"region": {"centre": [1, 0, 1], "radius": 0.1}, "body": "peg"})");
  const DeformableDescription& item = deformables_of(scene).front();
  EXPECT_THAT(item.name, testing::MatchesRegex("tent.cloth_0"));
  EXPECT_LT(length(item.points.at(item.pins.at(0).points.at(0)) - Vec3{5, 1, 1}), 1e-12);
  EXPECT_LT(length(item.velocity - kUnitY) + length(std::get<Cloth>(item.form).warp - kUnitY), 1e-12);
  // The file's first vertex is that same point, though its face uses it third.
  EXPECT_EQ(deformables_of(read_with(R"({"points": [0]})")).front().pins.at(0).points, item.pins[0].points);
  EXPECT_TRUE(says(refusal_of([&] { read_with(R"({"points": [4]})"); }), "has only the points 0 to 3"));
}

TEST(ReadDeformables, WindNeedsNoCoefficientAndAForceCanNameThem) {
  const LoadedScene loaded = with_deformables(R"({"name": "flag", )" + kSheet + "}",
                                              R"("forces": [{"type": "drag", "wind": [1, 0, 0], "bodies": "fl*"}], )");
  EXPECT_THAT(loaded.warnings, ElementsAre());
  EXPECT_THAT(loaded.scene.forces.at(0).objects, ElementsAre("flag"));
}

TEST(ReadDeformables, TheDigestFollowsTheKeysAndNotTheOrder) {
  const auto digest = [](const std::string& items) {
    return SceneHasher::hash(*with_deformables(items).scene.deformables);
  };
  const std::string a = R"({"name": "a", )" + kLine + "}", b = R"({"name": "b", )" + kSheet;
  EXPECT_EQ(digest(a + "," + b + "}"), digest(b + "}," + a));
  for (const char* more : {R"(, "tear_strain": 1})", R"(, "pins": [{"at": "top"}]})", R"(, "damping_time": 0})"})
    EXPECT_NE(digest(b + "}"), digest(b + more)) << more;
}

TEST(ReadDeformables, RefusesBadInputWithItsPlaceAndTheFix) {
  const std::string corners = "[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]",
                    first_point = R"(, "pins": [{"points": [0]}])";
  const std::pair<std::string, const char*> cases[] = {
      {R"("size": [1, 1])", "deformables[0]: the key \"type\" is missing"},
      {R"("type": "soft body")", "did you mean soft_body?"},
      {kLine + R"(, "name": "head")", "give each its own name"},
      {kLine + R"(, "fabric": "silk")", "deformables[0].fabric: unknown key"},
      {kLine + R"(, "length": 1)", "length: the ends are 2 apart"},
      {kLine + R"(, "length": 3, "segments": 1)", "at least 2 segments"},
      {kLine + R"(, "position": [1e14, 0, 0])", "too far from the origin"},
      {R"("type": "rope", "from": [0, 0, 0])", "needs from and to, or points"},
      {R"("type": "rope", "from": [0, 0, 0], "to": [0, 0, 0])", "to: the two ends are at the same place"},
      {R"("type": "rope", "points": [[0, 0, 0], [0, 0, 0]])", "points[1]: this point is the same"},
      {R"("type": "rope", "points": [[0, 0, 0], [1, 0, 0], [0, 0, 0]])", "doubles back on itself at [1, 0, 0]"},
      {R"("type": "hair", "length": 1)", "needs a body or a shape"},
      {R"("type": "hair", "length": 1, "body": "ground")", "body: a plane has no end"},
      {kFur + R"(, "position": [0, 1, 0])", "placed by that body"},
      {kFur + R"(, "radius": 1)", "lower count or radius"},
      {kFur + R"(, "region": {"centre": [0, 0, 0], "radius": 1})", "region: none of the surface"},
      {R"("type": "cloth")", "needs a size"},
      {R"("type": "cloth", "size": [1, 1, 1])", "[width, height]"},
      {R"("type": "cloth", "size": [1, 1e-7])", "too thin to simulate"},
      {R"("type": "cloth", "shape": {"type": "plane"})", "shape: a plane has no end"},
      {with_mesh("cloth", corners + ", [0, -1, 0]", "[0, 1, 2], [0, 1, 3], [0, 1, 4]"), "3 faces share the edge"},
      {with_mesh("cloth", corners + ", [0.2, 0.2, -1], [0.3, 0.1, -1]", "[0, 1, 2], [3, 4, 5]"), "through itself"},
      {with_mesh("cloth", corners, "[1, 2, 3]") + first_point, "do not have the numbers of its mesh's vertices"},
      {with_mesh("cloth", corners, "[0, 1, 2], [0, 3, 1]") + first_point, "accepted"},
      {with_mesh("shell", corners, "[0, 1, 2]"), "close it, or make it a cloth"},
      {with_mesh("soft_body", corners, "[0, 1, 2]"), "shape: the shape encloses next to no volume"},
      {kBalloon + R"(, "edge_length": 1e-4)", "raise edge_length"},
      {R"("type": "soft_body", "shape": {"type": "box", "size": [1, 1, 1]}, "cell_size": 1e-4)", "raise cell_size"},
      {R"("type": "shell", "shape": {"type": "capsule", "radius": 1e-4, "length": 100})", "make it a rope"},
      {kBlock + R"(, "display": {"type": "sphere", "radius": 50})", "give the two the same scale and pivot"},
      {kBlock + R"(, "display": {"type": "sphere", "radius": 0.8})", "accepted"},
      {kBlock + R"(, "poissons_ratio": 0.5)", "0.49"},
      {kSheet + R"(, "pins": [{}])", "pins[0]: a pin needs at, points or region"},
      {kSheet + R"(, "pins": [{"at": "topleft"}])", "did you mean top_left?"},
      {kSheet + R"(, "pins": [{"points": [6]}])", "only the points 0 to 5"},
      {kSheet + R"(, "pins": [{"at": "top", "body": "heda"}])", "did you mean \"head\"?"},
      {kSheet + R"(, "pins": [{"at": "top", "clamp": true}])", "clamp: this is for a rope"},
      {kSheet + R"(, "pins": [{"at": "top", "interpolation": "smooth"}])", "for a pin that has keys"},
  };
  for (const auto& one : cases)
    EXPECT_TRUE(says(refusal_of([&] { deformable_with(one.first, kHead); }), one.second)) << one.first;
}

}  // namespace
}  // namespace kiln
