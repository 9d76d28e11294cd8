// What each format says of deformables, particles and liquids. tests/readers has other programs read real bakes.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "io/export/points/deformable_mesh.h"
#include "io/export/points/point_keys.h"
#include "io/export/preview/point_tracks.h"
#include "io/export/preview/preview.h"
#include "io/export/preview/thinning.h"
#include "io/platform/bytes.h"
#include "tests/io/export/made_up_points.h"
#include "tests/support/input_errors.h"
#include "tests/support/scratch_folder.h"

namespace kiln {
namespace {

using made_up::kBlob, made_up::kFlag, made_up::kRope, made_up::kFire, made_up::kWater;
using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

Vec3 floats_at(const std::string& bytes, std::size_t offset) {
  const auto [x, y, z] = from_bytes<std::array<float, 3>>(&bytes.at(offset + 11) - 11);
  return {x, y, z};
}

// Eight samples from frame 1001, in centimetres with z up and at half speed. The flag ends with four splits.
class PointFormats : public testing::Test {
 protected:
  PointFormats() {
    shot.unit = LengthUnit::kCentimetre;
    shot.up = UpAxis::kZ;
    shot.timing.start_frame = 1001;
    shot.timing.time_scale = 0.5;
  }

  std::string written(const std::string& name, const ExportOptions& options = {}) const {
    made_up::write(shot, folder / name, options);
    return folder.read(name);
  }

  Vec3 flag_in_metres(int sample, std::size_t point) const {
    const Vec3 p = made_up::frame(shot, sample).deformables[kFlag].points.at(point);
    return Vec3{p.x, p.z, -p.y} / 100;
  }

  // The text from the first of `marks` after the one before it, to the end of that line.
  static std::string line_at(const std::string& text, std::initializer_list<std::string> marks) {
    std::size_t at = 0;
    for (const std::string& mark : marks) at = text.find(mark, at);
    return at == std::string::npos ? "" : text.substr(at, text.find('\n', at) - at);
  }

  Shot shot = made_up::shot(8);
  ScratchFolder folder;
};

TEST_F(PointFormats, UsdHasMeshesCurvesPointsAndASurfaceThatChanges) {
  const std::string text = written("a.usda");
  const auto items = [&](std::initializer_list<std::string> marks) {
    return std::ranges::count(line_at(text, marks), '(');
  };
  const std::string flag = R"(def Mesh "flag___script_")", water = R"(def Scope "surfaces")";
  EXPECT_EQ(line_at(text, {flag, "displayName"}), R"(displayName = "flag </script>")");
  EXPECT_EQ(items({flag, "points.timeSamples", "1001:"}), 85);
  EXPECT_THAT(line_at(text, {flag, "faceVertexIndices"}), HasSubstr(" 84,"));
  EXPECT_EQ(line_at(text, {flag, "pinForce.timeSamples", "1006:"}), "1006: (0.2, -2, 0),");
  EXPECT_EQ(line_at(text, {R"(def BasisCurves "rope")", "curveVertexCounts"}), "curveVertexCounts = [12, 8]");
  EXPECT_THAT(line_at(text, {R"(def BasisCurves "rope")", "widths"}), HasSubstr("[0.04]"));
  EXPECT_THAT(line_at(text, {R"(def BasisCurves "rope")", "velocities", "1001:"}), HasSubstr("[(0, 0, 0.7), "));
  EXPECT_EQ(line_at(text, {R"(def Points "fire")", "ids.timeSamples", "1001:"}), "1001: [],");
  EXPECT_EQ(line_at(text, {R"(def Points "fire")", "ids.timeSamples", "1002:"}), "1002: [1, 4, 7],");
  EXPECT_NE(line_at(text, {R"(def Points "fire")", "primvars:temperature"}), "");
  EXPECT_EQ(line_at(text, {R"(def Points "grit")", "primvars:temperature"}), "");
  EXPECT_EQ(items({water, "points.timeSamples", "1002:"}), made_up::ball(16).vertices.size());
  EXPECT_EQ(items({water, "points.timeSamples", "1003:"}), made_up::ball(20).vertices.size());
}

TEST_F(PointFormats, UsdOverridesTakeOnlyTheObjectsThatHaveAPath) {
  const std::string text =
      written("a.usda", {.usd_layout = UsdLayout::kOverrides, .usd_prims = {"rope=/Set/line", "water=/Set/pond"}});
  EXPECT_NE(line_at(text, {R"(over "Set")", R"(def BasisCurves "line")", "resetXformStack", R"(def Mesh "pond")"}), "");
  EXPECT_THAT(text, Not(HasSubstr("def Points")));
  EXPECT_EQ(std::ranges::count(text, '{'), std::ranges::count(text, '}'));
}

TEST_F(PointFormats, GltfMorphsReachEverySampleInMetres) {
  const std::string bytes = written("a.glb");
  const auto json_size = from_bytes<std::uint32_t>(&bytes[12]);
  const json gltf = json::parse(bytes.substr(20, json_size));
  const auto start_of = [&](const json& holder) {
    return 28 + json_size + gltf["bufferViews"][holder["bufferView"].get<int>()]["byteOffset"].get<std::size_t>();
  };
  const auto accessor = [&](const json& index) { return gltf["accessors"][index.get<int>()]; };
  const json& flag = gltf["meshes"][kFlag]["primitives"][0];
  const auto point = [&](int sample, std::size_t i) {
    return floats_at(bytes, start_of(accessor(flag["attributes"]["POSITION"])) + 12 * i) +
           floats_at(bytes, start_of(accessor(flag["targets"][sample]["POSITION"])) + 12 * i);
  };
  ASSERT_EQ(flag["targets"].size(), 8);
  EXPECT_LT(length(point(7, 84) - flag_in_metres(7, 84)), 1e-8);
  EXPECT_LT(length(point(2, 84) - flag_in_metres(2, 3 * made_up::kSide + made_up::kSeam)), 1e-8);
  EXPECT_TRUE(gltf["materials"][flag["material"].get<int>()]["doubleSided"]);
  EXPECT_EQ(accessor(gltf["meshes"][kBlob]["primitives"][0]["attributes"]["NORMAL"])["count"], 24);  // sharp edges
  const json weights = accessor(gltf["animations"][0]["samplers"][kFlag]["output"]);
  EXPECT_EQ(weights["count"], 64);
  EXPECT_FALSE(weights.contains("sparse"));
  for (int i = 0; i < 64; ++i) EXPECT_EQ(from_bytes<float>(&bytes[start_of(weights) + 4 * i]), i % 9 == 0 ? 1 : 0);
}

TEST_F(PointFormats, ARopeIsAClosedTubeAndAnUnopenedTearHasNoSeam) {
  const AtomicFile file(folder / "a");
  DeformableRecorder recorder(file, shot);
  for (int sample = 0; sample < 8; ++sample) recorder.add(made_up::frame(shot, sample));
  DeformableMesh rope(recorder.animation(kRope));
  const TriangleMesh tube{rope.vertices(0), triangle_mesh_of(rope.mesh()).triangles};
  EXPECT_TRUE(is_closed(tube));
  const std::vector<Vec3> line = recorder.animation(kRope).points(0), outward = rope.normals(tube.vertices, 0);
  for (std::size_t i = 0; i < tube.vertices.size(); ++i) {
    ASSERT_NEAR(length(tube.vertices[i] - line[i / 8]), 0.02, 1e-12);
    ASSERT_GT(dot(outward[i], tube.vertices[i] - line[i / 8]), 0.01);
  }
  DeformableMesh flag(recorder.animation(kFlag));
  const std::vector<Vec3> before = flag.normals(flag.vertices(0), 0), after = flag.normals(flag.vertices(7), 7);
  EXPECT_EQ(before[81], before[made_up::kSeam]);
  EXPECT_NE(after[81], after[made_up::kSeam]);
}

TEST(PointKeys, KeepEveryPointWithinTheErrorAndNeedTwoForRest) {
  const auto path = [](std::size_t sample) {
    const double time = 0.05 * static_cast<double>(std::min<std::size_t>(sample, 100));
    return std::vector<Vec3>{{math::sin(time), time, 0}, {0, math::cos(2 * time), 0.1 * time * time}};
  };
  for (const double error : {0.0, 0.01}) {
    PointKeys chooser(error);
    for (std::size_t sample = 0; sample < 200; ++sample) chooser.add(path(sample));
    const std::vector<std::size_t> keys = chooser.keys();
    EXPECT_LE(keys.size(), error == 0 ? 102 : 50);
    ASSERT_TRUE(keys.front() == 0 && keys.back() == 199);
    for (std::size_t k = 1; k < keys.size(); ++k) {
      for (std::size_t sample = keys[k - 1] + 1; sample < keys[k]; ++sample) {
        const double share = static_cast<double>(sample - keys[k - 1]) / static_cast<double>(keys[k] - keys[k - 1]);
        for (const int i : {0, 1}) {
          const Vec3 from = path(keys[k - 1])[i], to = path(keys[k])[i];
          ASSERT_LE(length(from + (to - from) * share - path(sample)[i]), error);
        }
      }
    }
  }
}

TEST_F(PointFormats, Pc2MatchesItsBaseMesh) {
  const std::string bytes = written("a.pc2", {.objects = {"fl*"}}), mesh = folder.read("a.pc2.obj");
  EXPECT_EQ(bytes.substr(0, 12), std::string("POINTCACHE2\0", 12));
  EXPECT_EQ(from_bytes<std::int32_t>(&bytes[16]), 85);
  EXPECT_EQ(from_bytes<float>(&bytes[20]), 1001);
  EXPECT_EQ(from_bytes<std::int32_t>(&bytes[28]), 8);
  ASSERT_EQ(bytes.size(), 32 + 8 * 85 * 12);
  EXPECT_LT(length(floats_at(bytes, 32 + (7 * 85 + 84) * 12) - flag_in_metres(7, 84)), 1e-8);
  EXPECT_EQ(line_at(mesh, {"v -"}), "v -0.015 0 -0.005");
  EXPECT_EQ(std::ranges::count(mesh, '\n'), 2 + 85 + 2 + 128);

  EXPECT_EQ(from_bytes<std::int32_t>(&written("all.pc2")[16]), 8 + 85 + 20 * 8);
  EXPECT_EQ(line_at(folder.read("all.pc2.obj"), {"g flag", "f 9"}), "f 9 10 19");
  EXPECT_TRUE(says(refusal_of([&] { written("b.pc2", {.objects = {"fire"}}); }), "--object chooses none"));
  EXPECT_TRUE(says(refusal_of([&] { written("b.pc2", {.objects = {"rop"}}); }), R"(did you mean "rope"?)"));
  EXPECT_EQ(folder.names().size(), 4);
}

TEST_F(PointFormats, PlyHasAFileForEachObjectAndSample) {
  EXPECT_THAT(written("a.ply"), HasSubstr(R"("a.water_surface.1001.ply" to "a.water_surface.1008.ply")"));
  EXPECT_EQ(folder.names().size(), 1 + 4 * 8);
  const std::string fire = folder.read("a.fire.1003.ply"), surface = folder.read("a.water_surface.1002.ply");
  const ParticleSample expected = made_up::frame(shot, 2).particles[kFire];
  constexpr std::size_t kRow = 44;
  const std::size_t last = fire.find("end_header\n") + 11 + 5 * kRow;
  EXPECT_THAT(fire, HasSubstr("comment frame 1003\nelement vertex 6\n"));
  ASSERT_EQ(fire.size(), last + kRow);
  EXPECT_LT(length(floats_at(fire, last) - expected.positions[5]), 1e-7);
  EXPECT_LT(length(floats_at(fire, last + 12) - expected.velocities[5] / 2), 1e-7);
  EXPECT_LT(length(floats_at(fire, last + 24) - Vec3{expected.widths[5], expected.ages[5], expected.temperatures[5]}),
            1e-3);
  EXPECT_EQ(from_bytes<double>(&fire[last + 36]), 16);
  const TriangleMesh ball = made_up::ball(16);
  EXPECT_EQ(surface.size() - surface.find("end_header\n") - 11, 12 * ball.vertices.size() + 13 * ball.triangles.size());
}

TEST_F(PointFormats, ASinkThatDoesNotFinishLeavesNoFile) {
  for (const char* name : {"a.ply", "a.pc2"}) {
    AtomicFile file(folder / name);
    const auto sink = format_of(name).make_sink(file, {});
    sink->begin(shot);
    sink->add(made_up::frame(shot, 0));
  }
  EXPECT_TRUE(folder.names().empty());
}

TEST_F(PointFormats, JsonHasEveryNumberExactly) {
  const json root = json::parse(written("a.json"));
  const Frame frame = made_up::frame(shot, 5);
  EXPECT_EQ(root["deformables"][kRope]["strand_starts"], json({0, 12, 20}));
  EXPECT_EQ(root["particles"][kWater]["kind"], "liquid");
  const json &flag = root["frames"][5]["deformables"][kFlag], &particles = root["frames"][5]["particles"];
  EXPECT_EQ(flag["points"][3 * 82 + 2], frame.deformables[kFlag].points[82].z);
  EXPECT_EQ(flag["splits"][1]["triangles"], json(frame.deformables[kFlag].splits[1].triangles));
  EXPECT_EQ(flag["pin_force"], json({0.2, -2, 0}));
  EXPECT_EQ(particles[kFire]["temperatures"], json(frame.particles[kFire].temperatures));
  EXPECT_EQ(particles[kWater]["surface"]["triangles"].size(), 3 * frame.particles[kWater].surface.triangles.size());
}

TEST_F(PointFormats, ThePreviewKeepsNamesAsTextAndItsTracksWithItsData) {
  const std::string page = written("a.html"), data(preview_data(page));
  EXPECT_THAT(page, Not(HasSubstr("flag </script>")));
  EXPECT_THAT(data, HasSubstr(R"(class="track-5")"));
  std::string description = line_at(data, {R"({"kiln_preview")"});
  description.erase(description.rfind("</script>"));
  const json described = json::parse(description);
  std::vector<std::string> forms;
  for (const json& track : described["tracks"]) forms.push_back(track["form"]);
  EXPECT_THAT(forms, testing::ElementsAre("skin", "skin", "strands", "puffs", "beads", "surface"));
  EXPECT_EQ(described["warnings"][1]["object"], "flag </script>");
}

TEST(PointPreview, ThinsToItsBudgetAndSaysSo) {
  const Shot shot = made_up::shot(30);
  const auto packed = [&](const PageBudget& budget) {
    std::size_t bytes = 0;
    PointTracks tracks(shot, budget, [&](std::size_t, std::string_view chunk) { bytes += chunk.size(); });
    for (int sample = 0; sample < 30; ++sample) tracks.add(made_up::frame(shot, sample, 100));
    return std::pair(bytes, json::parse(tracks.describe().str()));
  };
  const auto [whole_bytes, whole] = packed({});
  const auto [thin_bytes, thin] = packed({1100, 6000, 3000});
  for (const json& track : whole) EXPECT_TRUE(track["least_share"] == 1 && track["stride"] == 1);
  EXPECT_EQ(thin[kFlag]["stride"], 3);
  EXPECT_LT(thin[3 + kFire]["least_share"], 0.1);
  EXPECT_EQ(thin[3 + made_up::kGrit]["least_share"], 1);  // the few are not thinned for the many
  EXPECT_LT(thin[3 + kWater]["least_share"], 0.6);
  EXPECT_LT(thin_bytes, whole_bytes / 4);
}

TEST(PointPreview, ThinningKeepsTheSameParticlesAndASurfaceClosed) {
  const ParticleSample sample = made_up::spray(10, 200, {}, true);
  const ShownPoints few = thinned(sample, 200), more = thinned(sample, 400);
  EXPECT_NEAR(static_cast<double>(few.ids.size()), 200, 45);
  EXPECT_TRUE(std::ranges::includes(more.ids, few.ids));
  const ShownPoints coarse = coarsened(made_up::ball(48), 300);
  EXPECT_TRUE(coarse.positions.size() > 100 && coarse.positions.size() <= 300) << coarse.positions.size();
  EXPECT_TRUE(is_closed({coarse.positions, coarse.triangles}));
}

}  // namespace
}  // namespace kiln
