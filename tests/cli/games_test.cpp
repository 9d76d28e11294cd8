// Skins, loops and vertex animation textures, from the command line. tests/readers has other programs play them.
#include <gmock/gmock.h>

#include "io/platform/bytes.h"
#include "tests/cli/program.h"
#include "tests/support/input_errors.h"
#include "tests/support/level_file.h"

namespace kiln {
namespace {

class Games : public ProgramTest {
 protected:
  Games() {
    folder.write("shot.json",
                 R"({"kiln": 1, "time": {"duration": 0.8}, "shapes": {"die": {"type": "box", "size": [1, 1, 1]}},
      "bodies": [{"name": "ground", "type": "static", "shape": {"type": "plane"}},
        {"name": "a", "shape": "die", "position": [0, 9, 0]}, {"name": "b", "shape": "die", "position": [2, 9, 0]},
        {"name": "c", "shape": "die", "position": [4, 9, 0], "material": "wood"}]})");
  }

  std::string bake(Arguments arguments, int status = 0) {
    arguments.insert(arguments.begin(), {"bake", "shot.json"});
    const Outcome outcome = kiln(arguments);
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return outcome.err;
  }

  nlohmann::json document_of(const std::string& name) const {
    const std::string bytes = folder.read(name);
    return nlohmann::json::parse(bytes.substr(20, from_bytes<std::uint32_t>(&bytes[12])));
  }
};

TEST_F(Games, ASkinHasAPrimitiveForEachMaterialAndNoMoreBonesThanItsLimit) {
  bake({"-o", "a.glb", "--gltf-layout", "skin"});
  const nlohmann::json one = document_of("a.glb");
  ASSERT_EQ(one["skins"].size(), 1);
  EXPECT_EQ(one["skins"][0]["joints"].size(), 3);
  EXPECT_EQ(one["meshes"].back()["primitives"].size(), 2);
  bake({"-o", "a.glb", "--gltf-layout", "skin", "--gltf-bones", "2"});
  const nlohmann::json two = document_of("a.glb");
  ASSERT_EQ(two["skins"].size(), 2);
  EXPECT_EQ(two["skins"][0]["joints"].size(), 2);
  EXPECT_EQ(two["nodes"][two["skins"][1]["joints"][0].get<int>()]["name"], "c");
}

TEST_F(Games, ALoopIsTheSameFromABakeAndFromItsCacheAndTellsItsSeam) {
  bake({"-o", "plain.kiln"});
  for (const std::string extension : {".kiln", ".csv", ".usda", ".glb", ".json", ".html", ".exr"}) {
    const std::string log = bake({"-o", "a" + extension, "--loop", "0.2", "--report", "report.json"});
    EXPECT_THAT(log, testing::ContainsRegex("loop seam +2.71 m \\(\"a\", frame 5\\)"));
    EXPECT_TRUE(says(kiln({"export", "plain.kiln", "-o", "b" + extension, "--loop", "0.2"}).err, "loop seam 2.71 m"));
    EXPECT_TRUE(folder.read("a" + extension) == folder.read("b" + extension)) << extension;
  }
  const double fallen = 9.81 / 2 * (0.76 * 0.76 - 0.16 * 0.16);
  EXPECT_NEAR(nlohmann::json::parse(folder.read("report.json"))["loop_seam"]["distance"], fallen, 1e-6);
  const std::vector<CsvRow> rows = csv("a.csv");
  ASSERT_EQ(rows.size(), 1 + 3 * 16);
  EXPECT_EQ(rows[3][kPy], rows.back()[kPy]);
}

TEST_F(Games, ALoopedCacheIsNeverTakenForTheBake) {
  const Arguments looped{"-o", "a.kiln", "--loop", "0.2", "--if-stale"};
  EXPECT_TRUE(says(bake(looped), "baked "));
  EXPECT_TRUE(says(bake(looped), "nothing to bake"));
  EXPECT_TRUE(says(bake({"-o", "a.kiln", "--if-stale", "--duration", "0.6"}), "baked "));
  EXPECT_TRUE(says(bake(looped), "baked "));

  bake({"-o", "b.kiln", "--loop", "0.2", "--duration", "0.4", "--checkpoint", "c"});
  EXPECT_TRUE(says(bake({"-o", "b.kiln", "--loop", "0.2", "--checkpoint", "c", "--resume"}), "resuming from"));
  EXPECT_TRUE(folder.read("a.kiln") == folder.read("b.kiln"));
}

TEST_F(Games, AFilesOwnAnimationLoopsWhenItIsWrittenBack) {
  LevelFile level(R"({"name": "prop", "mesh": 0}, {"name": "lamp"})");
  level.slide(1, {0, 0, 0, 1, 0, 0});
  level.save(folder);
  folder.write("shot.json", R"({"kiln": 1, "time": {"duration": 1}, "bodies": [{"import": "level.gltf"}]})");
  bake({"-o", "a.glb", "--gltf-layout", "overrides", "--loop", "0.4"});
  const nlohmann::json gltf = document_of("a.glb"), &clip = gltf["animations"].back();
  const std::string bytes = folder.read("a.glb");
  std::vector<float> xs;
  for (const nlohmann::json& channel : clip["channels"]) {
    if (channel["target"]["node"] != 1 || channel["target"]["path"] != "translation") continue;
    const nlohmann::json& keys =
        gltf["accessors"][clip["samplers"][channel["sampler"].get<int>()]["output"].get<int>()];
    const std::size_t start = 28 + from_bytes<std::uint32_t>(&bytes[12]) + keys.value("byteOffset", 0) +
                              gltf["bufferViews"][keys["bufferView"].get<int>()].value("byteOffset", 0);
    for (std::size_t key = 0; key < keys["count"]; ++key) xs.push_back(from_bytes<float>(&bytes[start + 12 * key]));
  }
  ASSERT_EQ(xs.size(), 16);
  EXPECT_FLOAT_EQ(xs.front(), 0.6F);
  EXPECT_FLOAT_EQ(xs[10], 0.4F);
  EXPECT_FLOAT_EQ(xs.back(), 0.6F);
}

TEST_F(Games, WhatCannotBeDoneIsRefusedAndNothingIsWritten) {
  const auto refusal = [&](const Arguments& arguments) { return bake(arguments, 2); };
  EXPECT_TRUE(says(refusal({"-o", "a.glb", "--loop", "0.5"}), "at least twice as long as the blend, and lasts 0.8 s"));
  EXPECT_TRUE(says(refusal({"-o", "a.glb", "--loop", "1e300"}), "at least twice as long"));
  EXPECT_TRUE(says(refusal({"-o", "a.glb", "--loop", "0.01"}), "less than a frame"));
  EXPECT_TRUE(says(refusal({"-o", "a.glb", "--loop", "nan"}), "expected a number of seconds"));
  EXPECT_TRUE(says(refusal({"-o", "a.glb", "--gltf-bones", "9"}), "is for --gltf-layout skin"));
  EXPECT_TRUE(says(refusal({"-o", "a.glb", "--gltf-layout", "skin", "--gltf-bones", "0"}), "from 1 to 65535"));
  EXPECT_TRUE(says(refusal({"-o", "a.exr", "--vat-size", "11"}), "need at least 12 texels a side"));
  EXPECT_TRUE(says(kiln({"settle", "shot.json", "-o", "a.glb", "--loop", "1"}).err, "is for bake and export"));
  folder.write("shot.json", R"({"kiln": 1, "bodies": [{"type": "static", "shape": {"type": "plane"}}]})");
  EXPECT_TRUE(says(refusal({"-o", "a.exr"}), "this shot shows none"));
  EXPECT_THAT(folder.names(), testing::ElementsAre("shot.json"));
}

}  // namespace
}  // namespace kiln
