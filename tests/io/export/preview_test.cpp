// What a preview holds of forces and textures. tests/readers has Chromium show them.
#include <gmock/gmock.h>

#include "io/cache/frame_record.h"
#include "io/export/pixels/pixels.h"
#include "io/export/preview/force_packer.h"
#include "io/export/preview/page_looks.h"
#include "io/platform/bytes.h"
#include "io/platform/encoding.h"
#include "tests/support/scratch_folder.h"

namespace kiln {
namespace {

Frame frame_with_contacts(int count) {
  FrameForces forces;
  for (int i = 0; i < count; ++i) forces.contacts.push_back({0, 1, {}, {0, (i * 7 % count) + 1.0, 0}});
  forces.bonds.push_back({1, kNone, {}, 0.5});
  return {.bodies = std::vector<BodySample>(2), .forces = forces};
}

TEST(PreviewForces, KeepTheGreatestOfEachKindWithinTheirBudget) {
  const Shot shot;
  ForcePacker packer(shot, 0);
  const std::string bytes = packer.pack(frame_with_contacts(1000));
  using Mark = std::array<float, 10>;
  ASSERT_EQ(bytes.size(), 200 * sizeof(Mark));
  const auto amount = [&](std::size_t mark) { return from_bytes<Mark>(&bytes[mark * sizeof(Mark)])[9]; };
  EXPECT_THAT((std::array{amount(0), amount(198), amount(199)}), testing::ElementsAre(802, 1000, 0.5));
  EXPECT_EQ(packer.fewest_kept(), 199);
  EXPECT_EQ(packer.pack(frame_with_contacts(1000)).size(), 1);
}

TEST(PreviewForces, ThatNameNoBodyAreDamageInACache) {
  const auto read_back = [](BodyId other) {
    Frame frame = frame_with_contacts(3);
    frame.forces = FrameForces{{{0, other, {1, 2, 3}, {4, 5, 6}}}};
    std::vector<BodySample> before(2), after(2);
    return frame_from(frame_record(frame, before), after, Shot{}).forces == frame.forces;
  };
  EXPECT_TRUE(read_back(1));
  EXPECT_THROW(read_back(2), CacheDamage);
}

TEST(PreviewLooks, ShrinkALargeTextureAndWarnOfOneThatNoBrowserReads) {
  Pixels large{3000, 500};
  large.values.resize(large.width * large.height, {200, 40, 40, 255});
  for (std::uint32_t i = 0; i < large.values.size(); ++i) large.values[i][2] = (i * i * 2654435761U) >> 27;
  Look look;
  look.colour_map = Texture{std::make_shared<Image>(Image{"large.png", encode_png(large)})};
  look.normal_map = Texture{std::make_shared<Image>(Image{"odd.exr", "v/1\x01"})};
  const ScratchFolder folder;
  AtomicFile file(folder / "a.html");
  const Shot shot;
  std::string warned;
  PageLooks looks(file, shot, [&](const std::string& message) { warned += message; });
  EXPECT_EQ(looks.number_of({.look = &look}), 0);
  file.commit();

  const std::string page = folder.read("a.html");
  const std::size_t start = page.find('>') + 1;
  const Pixels shown = decode_image(from_base64(page.substr(start, page.rfind('<') - start))).value_or(Pixels{});
  EXPECT_EQ(std::pair(shown.width, shown.height), (std::pair<std::size_t, std::size_t>(750, 125)));
  EXPECT_NEAR(shown.values[0][0], 200, 6);
  EXPECT_THAT(warned, testing::HasSubstr("\"odd.exr\""));
  EXPECT_THAT(looks.list().str(), testing::Not(testing::HasSubstr("\"normal\"")));
}

}  // namespace
}  // namespace kiln
