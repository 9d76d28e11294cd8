// export, info and diff on a cache of deformables, particles and liquids.
#include <gmock/gmock.h>

#include "tests/cli/program.h"
#include "tests/io/export/made_up_points.h"

namespace kiln {
namespace {

using testing::HasSubstr;

class PointOutputs : public ProgramTest {
 protected:
  PointOutputs() {
    shot.shapes = {{{{Sphere{1}}}}};
    shot.bodies = {{.name = "ball", .mass = 1}};
    made_up::write(shot, folder / "a.kiln");
  }

  Shot shot = made_up::shot(8);
};

TEST_F(PointOutputs, ACacheGivesTheBytesThatTheBakeDoes) {
  for (const std::string extension : {".kiln", ".usda", ".glb", ".json", ".html", ".pc2"}) {
    made_up::write(shot, folder / ("direct" + extension));
    ASSERT_EQ(kiln({"export", "a.kiln", "-o", "b" + extension}).status, 0);
    EXPECT_TRUE(folder.read("b" + extension) == folder.read("direct" + extension)) << extension;
  }
  EXPECT_EQ(folder.read("b.pc2.obj"), folder.read("direct.pc2.obj"));
}

TEST_F(PointOutputs, AFormatSaysWhatItLeavesOut) {
  const Outcome run = kiln({"export", "a.kiln", "-o", "b.csv", "-o", "b.chan", "-o", "b.glb", "-o", "b.usda"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("b.csv leaves out what its format cannot hold: 3 deformables, 2 sets of particles, 1 "
                                 "liquid; use .kiln, .usda, .usdc, .usd, .json or .html"));
  EXPECT_THAT(run.err, HasSubstr("b.chan leaves out"));
  EXPECT_THAT(run.err, HasSubstr("b.glb leaves out what its format cannot hold: 2 sets of particles, 1 liquid"));
  EXPECT_THAT(run.err, testing::Not(HasSubstr("b.usda leaves")));
  EXPECT_THAT(kiln({"export", "a.kiln", "-o", "c.chan", "--body", "rope"}).err, HasSubstr("is not a rigid body"));
}

TEST_F(PointOutputs, FramesAndObjectsCanBeChosen) {
  ASSERT_EQ(kiln({"export", "a.kiln", "-o", "b.ply", "-o", "b.pc2", "--frames", "6-7", "--object", "fire", "--object",
                  "flag*"})
                .status,
            0);
  EXPECT_THAT(folder.names(),
              testing::ElementsAre("a.kiln", "b.fire.0006.ply", "b.fire.0007.ply", "b.pc2", "b.pc2.obj", "b.ply"));
  EXPECT_EQ(folder.read("b.pc2").size(), 32 + 2 * 84 * 12);  // torn as far as frame 7
}

TEST_F(PointOutputs, AFileBesideAnOutputNeverReplacesAnInput) {
  for (const auto& [input, output] : {std::pair{"b.pc2.obj", "b.pc2"}, {"b.grit.0005.ply", "b.ply"}}) {
    std::filesystem::copy_file(folder / "a.kiln", folder / input);
    const Outcome run = kiln({"export", input, "-o", output});
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr("it is an input"));
  }
  EXPECT_EQ(folder.names().size(), 3);
}

TEST_F(PointOutputs, InfoAndDiffNameTheObjects) {
  const std::string info = kiln({"info", "a.kiln"}).out;
  EXPECT_THAT(info, HasSubstr("81 points; torn from frame 5, at 4 points; pins bear up to 2.02 N (frame 8)"));
  EXPECT_THAT(info, HasSubstr(R"("fire": up to 21 particles (frame 8), 21 at last)"));
  EXPECT_THAT(kiln({"diff", "a.kiln", "a.kiln"}).out, HasSubstr("8 frames of 1 body, 3 deformables, 2 sets of"));
  made_up::write(shot, folder / "b.kiln", {}, 4);
  const Outcome diff = kiln({"diff", "a.kiln", "b.kiln"});
  EXPECT_EQ(diff.status, 1);
  EXPECT_THAT(diff.out, HasSubstr(R"(frame 2, particles "fire": particle 10 is in b.kiln only)"));
}

}  // namespace
}  // namespace kiln
