// What each format says of a shot that is made by hand. tests/readers has other people's programs read real bakes.
#include <gmock/gmock.h>

#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/geometry/shown_mesh.h"
#include "io/export/formats.h"
#include "io/export/preview/page_sources.h"

namespace kiln {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string kWheel = "</script><!--";

// In centimetres with z up: a wheel with its pivot on the rim, two like crates of which one comes late, and a floor.
Shot sample_shot() {
  return {.unit = LengthUnit::kCentimetre,
          .up = UpAxis::kZ,
          .timing = {.duration = 0.08, .start_frame = 1001},
          .materials = {{"wood", Vec3{1, 0.5, 0}}},
          .shapes = {{{{Box{{1, 2, 3}}}}}, {{{Sphere{30}, {{30, 0, 0}}}}}, {{{Plane{}}}}},
          .bodies = {{.name = kWheel, .shape = 0, .display = 1, .mass = 1, .centre_of_mass = {30, 0, 0}},
                     {.name = "crate", .mass = 1},
                     {.name = "floor", .type = BodyType::kStatic, .shape = 2},
                     {.name = "late", .mass = 1}}};
}

Frame sample_frame(const Timing& timing, int sample) {
  const Quat turn = about_axis_degrees(kUnitZ, 100.0 * sample);
  return {sample_time(timing, sample),
          {{.pose = {Vec3{100, 200, 300} - rotate(turn, {30, 0, 0}), turn}},
           {.pose = {{0.1 * sample, 0, 0}}, .velocity = {2.5, 0, 0}},
           {},
           {.asleep = true, .present = sample == 2}}};
}

std::string exported(const std::string& extension, const ExportOptions& options = {},
                     const Shot& shot = sample_shot()) {
  const std::string path =
      testing::TempDir() + testing::UnitTest::GetInstance()->current_test_info()->name() + extension;
  AtomicFile file(path);
  const auto sink = format_of(path).make_sink(file, options);
  sink->begin(shot);
  for (int sample = 0; sample < sample_count(shot.timing); ++sample) sink->add(sample_frame(shot.timing, sample));
  sink->finish();
  file.commit();
  std::ifstream stream(path, std::ios::binary);
  std::filesystem::remove(path);
  return {std::istreambuf_iterator<char>(stream), {}};
}

struct Glb {
  explicit Glb(const std::string& bytes) {
    std::uint32_t json_size = 0;
    std::memcpy(&json_size, &bytes[12], sizeof json_size);
    document = json::parse(bytes.substr(20, json_size));
    buffer = bytes.substr(28 + json_size);
  }

  // The "input" or the "output" of one of the animation's samplers.
  std::vector<float> keys(int sampler, const char* side) const {
    const json& accessor = document["accessors"][document["animations"][0]["samplers"][sampler][side].get<int>()];
    const json& view = document["bufferViews"][accessor["bufferView"].get<int>()];
    std::vector<float> floats(view["byteLength"].get<std::size_t>() / sizeof(float));
    std::memcpy(floats.data(), &buffer[view["byteOffset"].get<std::size_t>()], floats.size() * sizeof(float));
    return floats;
  }

  json document;
  std::string buffer;
};

TEST(Gltf, AnimatesTheCentreInMetresWithYUp) {
  const Glb glb(exported(".glb"));
  const json& nodes = glb.document["nodes"];
  EXPECT_EQ(nodes[0]["name"], kWheel);
  EXPECT_DOUBLE_EQ(nodes[0]["translation"][0], -0.3);
  EXPECT_EQ(nodes[1]["children"], json::array({0}));
  EXPECT_THAT(glb.keys(0, "input"), ElementsAre(0, 0.04F, 0.08F));
  EXPECT_THAT(glb.keys(0, "output"), ElementsAre(1, 3, -2, 1, 3, -2, 1, 3, -2));
  EXPECT_FLOAT_EQ(glb.keys(1, "output")[5], 0.76604444F);  // y of the second key: sin 50 degrees
}

TEST(Gltf, SharesMeshesAndHidesWhatIsAbsent) {
  const Glb glb(exported(".glb"));
  EXPECT_EQ(glb.document["meshes"].size(), 3U);
  EXPECT_THAT(glb.keys(6, "output"), ElementsAre(0, 0, 0, 1, 1, 1));
  EXPECT_EQ(Glb(exported(".glb", {.geometry = ShownGeometry::kCollision})).document["meshes"].size(), 2U);
}

TEST(Gltf, CanCountTimeFromFrameZero) {
  const ExportOptions options{.gltf_origin = GltfOrigin::kFrameZero};
  EXPECT_EQ(Glb(exported(".glb", options)).keys(0, "input")[0], 40.04F);
  Shot early = sample_shot();
  early.timing.start_frame = -1;
  EXPECT_THROW(exported(".glb", options, early), InputError);
}

TEST(Usd, EveryLayoutStatesItsClockAndUnits) {
  for (const UsdLayout layout : {UsdLayout::kXforms, UsdLayout::kInstancer, UsdLayout::kOverrides}) {
    const std::string text = exported(".usda", {.usd_layout = layout, .usd_prims = {"/World/{name}"}});
    for (const char* line : {"startTimeCode = 1001\n", "endTimeCode = 1003\n", "timeCodesPerSecond = 25\n",
                             "framesPerSecond = 25\n", "metersPerUnit = 0.01\n", "upAxis = \"Z\"\n"}) {
      EXPECT_THAT(text, HasSubstr(line));
    }
    EXPECT_EQ(text.find("Mesh") == std::string::npos, layout == UsdLayout::kOverrides);
  }
}

TEST(Usd, ReducedKeysLeaveOutWhatInterpolates) {
  EXPECT_THAT(exported(".usda"), HasSubstr("1002: (0.1, 0, 0),\n"));
  EXPECT_THAT(exported(".usda", {.key_error = 1e-6}), Not(HasSubstr("1002: (0.1, 0, 0)")));
}

TEST(JsonFrames, HoldTheExactSamplesOfBodiesThatArePresent) {
  const json shot = json::parse(exported(".json"));
  EXPECT_EQ(shot["kiln_frames"], 1);
  EXPECT_EQ(shot["bodies"][2]["position"], json({0, 0, 0}));
  const json& frame = shot["frames"][1];
  EXPECT_EQ(frame["frame"], 1002);
  EXPECT_EQ(frame["absent"], json({"late"}));
  ASSERT_EQ(frame["bodies"].size(), 2U);
  EXPECT_EQ(frame["bodies"][0]["name"], kWheel);
  EXPECT_EQ(frame["bodies"][0]["position"][0], sample_frame({}, 1).bodies[0].pose.position.x);
  EXPECT_EQ(shot["frames"][2]["bodies"][2]["asleep"], true);
}

TEST(Chan, HoldsOneBody) {
  EXPECT_EQ(exported(".chan", {.chan_body = "crate"}),
            "1001\t0\t0\t0\t0\t0\t0\n1002\t0.1\t0\t0\t0\t0\t0\n1003\t0.2\t0\t0\t0\t0\t0\n");
  const std::string wheel = exported(".chan", {.chan_body = kWheel});
  EXPECT_NEAR(std::stod(wheel.substr(wheel.rfind('\t'))), 200, 1e-9);
  EXPECT_THROW(exported(".chan"), InputError);
  EXPECT_THROW(exported(".chan", {.chan_body = "nobody"}), InputError);
}

TEST(Preview, KeepsNamesAsTextAndLoadsNothing) {
  std::string page = exported(".html");
  // three.js names the namespace of XHTML by its address. The page's policy keeps it from loading anything.
  EXPECT_THAT(page, HasSubstr("default-src 'none'"));
  EXPECT_THAT(std::string(kThreeScript.substr(0, 2000)), HasSubstr("Permission is hereby granted"));
  EXPECT_LT(kThreeScript.size() + kPreviewSource.script.size(), 1'000'000);
  page.erase(page.find(kThreeScript), kThreeScript.size());
  EXPECT_THAT(page, Not(HasSubstr(kWheel)));
  EXPECT_THAT(page, Not(HasSubstr("://")));
  const std::size_t begin = page.find('{', page.find("class=\"shot\""));
  EXPECT_EQ(json::parse(page.substr(begin, page.find("</script>", begin) - begin))["bodies"][0]["name"], kWheel);
}

}  // namespace
}  // namespace kiln
