#include <gmock/gmock.h>

#include "io/check/advice.h"
#include "tests/io/deformable/deformable_scenes.h"

namespace kiln {
namespace {

// Each piece as "kind object". There is a post from (-0.1, 0, -0.1) to (0.1, 2, 0.1), on a floor.
std::string advice_on(const std::string& items) {
  const LoadedScene loaded = with_deformables(items, R"("bodies": [
      {"name": "floor", "type": "static", "shape": {"type": "plane"}},
      {"name": "post", "type": "static", "shape": {"type": "box", "size": [0.2, 2, 0.2]}, "position": [0, 1, 0]}], )");
  std::string text;
  for (const Advice& advice : advise(loaded)) text += (text.empty() ? "" : ", ") + advice.kind + " " + advice.object;
  return text;
}

TEST(DeformableAdvice, FindsPointsInABodyUnlessTheyAreTiedThereOrOnlyTouch) {
  const std::string rope = R"({"name": "r", "type": "rope", "from": [0, 1, 0], "to": [2, 1, 0])";
  EXPECT_EQ(advice_on(rope + "}"), "inside_solid r");
  EXPECT_EQ(advice_on(rope + R"(, "pins": [{"at": "end"}]})"), "inside_solid r");
  EXPECT_EQ(advice_on(rope + R"(, "pins": [{"at": "start"}]})"), "");
  EXPECT_EQ(advice_on(rope + R"(, "collides_with": []})"), "");
  EXPECT_EQ(advice_on(R"({"type": "cloth", "size": [1, 1], "resolution": 2, "position": [3, 0, 0]})"), "");
}

TEST(DeformableAdvice, FindsSurfacesThatCross) {
  const std::string sheet = R"({"type": "cloth", "size": [1, 1], "resolution": 3, )";
  const std::string level = sheet + R"("name": "a", "position": [3, 1, 0]}, )";
  EXPECT_EQ(advice_on(level + sheet + R"("upright": true, "position": [3.01, 1.02, 0.03]})"), "crossing a");
  EXPECT_EQ(advice_on(level + sheet + R"("position": [3, 1.01, 0]})"), "");
}

TEST(DeformableAdvice, FindsARopeThroughASheetEvenPointOnPoint) {
  const std::string both = R"({"name": "a", "type": "cloth", "size": [1, 1], "resolution": 2, "position": [3, 1, 0]},
                              {"type": "rope", "segments": 4, )";
  EXPECT_EQ(advice_on(both + R"("from": [3.1, 2, 0.2], "to": [3.2, 0.3, 0.1]})"), "crossing a");
  EXPECT_EQ(advice_on(both + R"("from": [3, 1.5, 0], "to": [3, 0.5, 0]})"), "crossing a");
  EXPECT_EQ(advice_on(both + R"("from": [3, 2, 0], "to": [3, 1, 0]})"), "");
  EXPECT_EQ(advice_on(both + R"("from": [3.6, 2, 0], "to": [3.6, 0.3, 0]})"), "");
}

TEST(DeformableAdvice, FindsOneInsideASoftBodyButNotOneOnIt) {
  const std::string both = R"(
      {"type": "soft_body", "shape": {"type": "box", "size": [1, 1, 1]}, "cell_size": 0.5, "position": [3, 1, 0]},
      {"name": "b", "type": "cloth", "size": [0.2, 0.2], "resolution": 1, "position": )";
  EXPECT_EQ(advice_on(both + "[3, 1, 0]}"), "inside_solid b");
  EXPECT_EQ(advice_on(both + "[3, 1.5, 0]}"), "");
  EXPECT_EQ(advice_on(both + "[3, 0.5, 0]}"), "");
}

TEST(DeformableAdvice, FindsValuesInAWrongUnit) {
  const std::string ball = R"({"name": "b", "shape": {"type": "sphere", "radius": 0.5}, "position": [3, 1, 0], )";
  EXPECT_EQ(advice_on(ball + R"("type": "soft_body"})"), "");
  EXPECT_EQ(advice_on(ball + R"("type": "soft_body", "youngs_modulus": 100})"), "too_soft b");
  EXPECT_EQ(advice_on(ball + R"("type": "shell"})"), "");
  EXPECT_EQ(advice_on(ball + R"("type": "shell", "pressure": 101325})"), "too_soft b");
  EXPECT_EQ(advice_on(ball + R"("type": "shell", "pressure": 20000})"), "");  // the gas can swell it by only 6%
  EXPECT_EQ(advice_on(R"({"type": "shell", "shape": {"type": "box", "size": [0.4, 0.04, 0.4]}, "pressure": 200000,
                          "position": [3, 1, 0]})"),
            "");
  EXPECT_EQ(advice_on(R"({"name": "c", "type": "cloth", "size": [150, 100], "position": [0, 3, 0]})"), "wrong_unit c");
  EXPECT_EQ(advice_on(R"({"type": "rope", "from": [1, 1, 0], "to": [150, 1, 0]})"), "");
}

}  // namespace
}  // namespace kiln
