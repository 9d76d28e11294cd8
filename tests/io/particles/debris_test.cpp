#include "core/frame/debris.h"

#include "core/geometry/shape_extent.h"
#include "io/cache/cache_reader.h"
#include "io/cache/cache_writer.h"
#include "io/export/points/debris_recorder.h"
#include "tests/io/characters/character_files.h"

namespace kiln {
namespace {

class Debris : public Characters {
 protected:
  LoadedScene thrown(const std::string& keys, double seconds = 3) const {
    return load(kGround,
                R"(, "particles": [{"name": "grit", "position": [0, 2, 0], "speed": 1, "rate": 20, )" + keys + "}]",
                seconds);
  }

  const std::string cubes = R"("debris": {"shapes": {"type": "box", "size": [4, 2, 6]}, "spin": 5})";
};

TEST_F(Debris, SpinsAtItsRateInFlightStopsOnTheGroundAndMovesAsPointsDo) {
  const KeptFrames kept = baked(thrown(R"("end": 0.5, )" + cubes, 4)), plain = baked(thrown(R"("end": 0.5)", 4));
  const ShotParticles& item = kept.shot.particles[0];
  const auto rotation = [&](std::size_t frame) {
    return debris_rotation(item, kept.frames[frame].particles[0].ids[0], kept.frames[frame].particles[0].turns[0]);
  };
  EXPECT_NEAR(angle_between(rotation(2), rotation(3)), 0.5, 0.002);
  EXPECT_EQ(kept.frames[39].particles[0].turns, kept.frames[40].particles[0].turns);
  EXPECT_EQ(kept.frames[40].particles[0].positions, plain.frames[40].particles[0].positions);
  EXPECT_TRUE(plain.frames[40].particles[0].turns.empty());
  EXPECT_TRUE(is_near(bounds_of(kept.shot.shapes[item.debris_shapes.at(0)]).size(), {1, 0.5, 1.5}, 1e-12));
}

TEST_F(Debris, ComesBackFromACache) {
  const KeptFrames kept = baked(thrown(R"("end": 1, "lifetime": 0.5, )" + cubes));
  AtomicFile file(folder / "a.kiln");
  CacheWriter writer(file);
  writer.begin(kept.shot);
  for (const Frame& frame : kept.frames) writer.add(frame);
  writer.finish();
  file.commit();
  CacheReader cache(folder / "a.kiln");
  EXPECT_EQ(cache.shot().particles[0].debris_shapes, kept.shot.particles[0].debris_shapes);
  EXPECT_EQ(cache.shot().particles[0].debris_seed, kept.shot.particles[0].debris_seed);
  for (std::size_t i = 0; i < kept.frames.size(); ++i) EXPECT_EQ(cache.read(i).particles, kept.frames[i].particles);
}

TEST_F(Debris, APieceShowsOneGrainAfterAnother) {
  const KeptFrames kept = baked(thrown(R"("lifetime": 0.3, )" + cubes));
  const AtomicFile beside(folder / "a");
  DebrisRecorder recorder(beside, kept.shot);
  for (const Frame& frame : kept.frames) recorder.add(frame);
  EXPECT_LE(recorder.size(), 12);  // of 60 grains
  std::vector<std::size_t> shown(kept.frames.size());
  for (std::size_t i = 0; i < recorder.size(); ++i) {
    const RigidPiece piece = recorder.piece(i, {});
    for (std::size_t sample = 0; sample < shown.size(); ++sample) {
      if (piece.scales[sample] == 0) continue;
      const Vec3& position = piece.animation.samples[sample].pose.position;
      shown[sample] += std::ranges::count(kept.frames[sample].particles[0].positions, position);
    }
  }
  for (std::size_t i = 0; i < shown.size(); ++i) EXPECT_EQ(shown[i], kept.frames[i].particles[0].ids.size());
}

TEST_F(Debris, EachNodeOfAFileCanBeAShape) {
  add("nodes", {{"name", "other"}, {"mesh", 0}, {"translation", {5, 0, 0}}});
  document["scenes"][0]["nodes"].push_back(6);
  const std::string file = R"("debris": {"shapes": {"type": "mesh", "file": "model.gltf"})";
  EXPECT_EQ(baked(thrown(file + "}", 0.1)).shot.particles[0].debris_shapes.size(), 1);
  const Shot shot = baked(thrown(file + R"(, "each_node": true})", 0.1)).shot;
  ASSERT_EQ(shot.particles[0].debris_shapes.size(), 2);
  EXPECT_LT(length(bounds_of(shot.shapes[shot.particles[0].debris_shapes[1]]).centre()), 1e-6);
}

TEST_F(Debris, WhatCannotBeDrawnIsRefused) {
  const auto refusal = [&](const std::string& keys) {
    return refusal_of([&] { thrown(R"("debris": {)" + keys + "}"); });
  };
  EXPECT_TRUE(says(refusal(R"("shapes": {"type": "plane"})"), "a plane has no size"));
  EXPECT_TRUE(says(refusal(R"("shapes": {"type": "sphere", "radius": 1}, "each_node": true)"), "for a mesh from a"));
  EXPECT_TRUE(says(thrown(R"("debris": {"shapes": {"type": "sphere", "radius": 1}, "spin": 40})").warnings.at(0),
                   "229 degrees between samples"));
}

}  // namespace
}  // namespace kiln
