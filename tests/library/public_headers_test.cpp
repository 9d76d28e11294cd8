// What is particular to C++ callers. The tests in tests/python cover the library's behaviour.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cfenv>

#include "kiln/kiln.h"

namespace {

kiln::Scene tumbling_crate() {
  return kiln::Scene::from_json(R"({"kiln": 1, "bodies": [
    {"name": "floor", "type": "static", "shape": {"type": "plane"}},
    {"name": "crate", "shape": {"type": "box", "size": [1, 0.6, 0.4]}, "position": [0, 0.7, 0],
     "angular_velocity": [3, 1, 2]}]})");
}

TEST(Library, ThrowsItsOwnErrorsAcrossItsEdge) {
  EXPECT_THAT([] { kiln::Scene::from_json(R"({"kiln": 1, "bodes": []})"); },
              testing::ThrowsMessage<kiln::InputError>(testing::HasSubstr("did you mean \"bodies\"")));
  EXPECT_THROW(kiln::Cache("no such file.kiln"), kiln::InputError);
}

TEST(Library, GivesTheSameBitsUnderAHostsRoundingAndLeavesThatAlone) {
  kiln::World usual(tumbling_crate());
  usual.step(400);

  std::fesetround(FE_UPWARD);
  kiln::World rounded(tumbling_crate(), {.threads = 2});
  rounded.step(400);
  const int rounding = std::fegetround();
  std::fesetround(FE_TONEAREST);

  EXPECT_EQ(rounding, FE_UPWARD);
  EXPECT_EQ(rounded.digest(), usual.digest());
}

TEST(Library, StopsAtAWholeStepWhenTheCallerThrows) {
  kiln::World stopped(tumbling_crate()), whole(tumbling_crate());
  struct Enough {};
  const auto stop = [&] {
    if (stopped.steps() == 150) throw Enough();
  };
  EXPECT_THROW(stopped.step(400, stop), Enough);
  EXPECT_EQ(stopped.steps(), 150);

  stopped.step(250);
  whole.step(400);
  EXPECT_EQ(stopped.bodies().positions, whole.bodies().positions);
}

TEST(Library, LetsAWorldOutliveItsSceneAndBeMoved) {
  std::vector<kiln::World> worlds;
  for (int i = 0; i < 3; ++i) worlds.emplace_back(tumbling_crate()).step(100);
  for (kiln::World& world : worlds) world.step(100);
  EXPECT_EQ(worlds[0].digest(), worlds[2].digest());
  EXPECT_THAT(worlds[0].names(), testing::ElementsAre("crate", "floor"));
}

}  // namespace
