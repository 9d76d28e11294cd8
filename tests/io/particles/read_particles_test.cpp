#include "core/run/bake.h"
#include "core/scene/particles.h"
#include "io/json/json_document.h"
#include "io/scene/read_scene.h"
#include "io/scene/scene_hasher.h"
#include "tests/support/input_errors.h"
#include "tests/support/scratch_folder.h"

namespace kiln {
namespace {

// The keys of one system, named "p", and more keys of the scene.
SceneDescription scene_with_particles(const std::string& keys, const std::string& more = {}) {
  JsonDocument document(R"({"kiln": 1, )" + more + R"("bodies": [
      {"name": "ball", "shape": {"type": "sphere", "radius": 1}, "position": [0, 5, 0], "groups": "toys"},
      {"name": "ground", "type": "static", "shape": {"type": "plane"}, "material": "wood"}],
      "particles": [{"name": "p", )" +
                            keys + "}]}",
                        "scene.json");
  return read_scene(document).scene;
}

ParticleSystemDescription particles_with(const std::string& keys, const std::string& more = {}) {
  return scene_with_particles(keys, more).particles->systems.at(0);
}

struct LastParticles : FrameSink {
  Frame last;

  void begin(const Shot& /*shot*/) override {}
  void add(const Frame& frame) override { last = frame; }
  void finish() override {}
};

Frame last_frame_of(const SceneDescription& scene) {
  LastParticles sink;
  bake(scene, {.threads = 1}, sink);
  return sink.last;
}

void expect_fires_alike(bool has_air, double within) {
  const auto fire = [&](const std::string& size, const std::string& settings) {
    SceneDescription scene = scene_with_particles(R"("type": "fire", "collides_with": [], "size": )" + size, settings);
    ParticleScene particles = *scene.particles;
    if (!has_air) particles.air.reset();
    scene.particles = std::make_shared<const ParticleScene>(std::move(particles));
    return last_frame_of(scene).particles.at(0);
  };
  const std::string quick = R"("time": {"fps": 10, "duration": 0.3}, "solver": {"substeps": 10}, )";
  const ParticleSample usual = fire("0.5", quick), in_centimetres = fire("50", quick + R"("units": "cm", )");
  const ParticleSample large = fire("2", R"("time": {"fps": 5, "duration": 0.6}, "solver": {"substeps": 10}, )");
  ASSERT_GT(usual.ids.size(), 100U);
  ASSERT_EQ(usual.ids, in_centimetres.ids);
  ASSERT_EQ(usual.ids, large.ids);
  for (std::size_t i = 0; i < usual.ids.size(); ++i) {
    ASSERT_LT(length(in_centimetres.positions[i] / 100 - usual.positions[i]), within);
    ASSERT_LT(length(large.positions[i] / 4 - usual.positions[i]), within);
  }
}

TEST(ReadParticles, AFireIsTheSameInCentimetresAndAtFourTimesTheSizeInTwiceTheTime) {
  expect_fires_alike(false, 1e-9);
  expect_fires_alike(true, 1e-4);  // the air is in floats, and rounds differently in another unit
}

TEST(ReadParticles, BrownianMotionIsGivenInSiUnits) {
  const std::string centimetres = R"("units": "cm", )";
  EXPECT_DOUBLE_EQ(particles_with(R"("brownian": {"diffusion": 2})", centimetres).diffusion.value(), 2e4);
  const auto pollen = particles_with(R"("width": 1e-4, "mass": 1e-15, "brownian": {"temperature": 300})", centimetres);
  EXPECT_NEAR(1e-15 * square(pollen.thermal_speed.value() / 100) / (1.380649e-23 * 300), 1, 1e-12);
  EXPECT_NEAR(pollen.drag * 1e-15 / (3 * kPi * 1.81e-5 * 1e-6), 1, 1e-12);
}

TEST(ReadParticles, ACountReplacesTheUsualRate) {
  EXPECT_GT(particles_with(R"("type": "smoke")").emitter.rate, 0);
  EXPECT_EQ(particles_with(R"("type": "smoke")").emitter.count, 0U);
  EXPECT_EQ(particles_with(R"("type": "smoke", "count": 7)").emitter.rate, 0);
}

TEST(ReadParticles, ShareMaterialsGroupsAndShapesWithBodies) {
  const SceneDescription scene = scene_with_particles(
      R"("material": "wood", "groups": "toys", "collides_with": "default", "from": "surface", "carried_by": "ball")");
  const ParticleSystemDescription& system = scene.particles->systems.at(0);
  EXPECT_EQ(system.material, scene.bodies[1].material);
  EXPECT_EQ(system.groups, scene.bodies[0].groups);
  EXPECT_EQ(system.collides_with, scene.bodies[1].groups);
  EXPECT_EQ(system.emitter.shape, scene.bodies[0].shape);
  EXPECT_EQ(system.emitter.pose, Pose{});
}

TEST(ReadParticles, AnIncludeNamesPlacesAndTurnsThem) {
  const ScratchFolder folder;
  folder.write("torch.json", R"({"kiln": 1, "bodies": [{"name": "stick", "shape": {"type": "sphere", "radius": 1}}],
      "particles": [{"name": "flame", "count": 1, "start": 0.04, "position": [2, 0, 0], "velocity": [1, 0, 0], "carried_by": "stick"}]})");
  folder.write("scene.json", R"({"kiln": 1, "gravity": [0, 0, 0], "time": {"duration": 0.08}, "include":
      {"file": "torch.json", "name": "left", "position": [5, 0, 0], "rotation": {"axis": [0, 0, 1], "degrees": 90}}})");
  const SceneDescription scene = read_scene(folder / "scene.json").scene;
  EXPECT_EQ(scene.particles->systems.at(0).name, "left/flame");
  EXPECT_LT(length(last_frame_of(scene).particles[0].positions.at(0) - Vec3{5, 2.04, 0}), 1e-12);
}

TEST(ReadParticles, TheDigestFollowsTheKeysAndTheScenesSeed) {
  const auto digest = [](const std::string& keys, const std::string& more = {}) {
    return SceneHasher::hash(*scene_with_particles(keys, more).particles);
  };
  EXPECT_EQ(digest(R"("rate": 5)"), digest(R"("rate": 5.0, "type": "plain")"));
  EXPECT_NE(digest(R"("rate": 5)"), digest(R"("rate": 6)"));
  EXPECT_NE(digest(R"("rate": 5)"), digest(R"("rate": 5)", R"("seed": 1, )"));
}

TEST(ReadParticles, MistakesAreRefusedWithTheirFix) {
  const std::pair<const char*, const char*> mistakes[] = {
      {R"("rate": 1e7)", "particles would be alive at once, and the limit is 10000000"},
      {R"("lifetime": [2, 1])", "particles[0].lifetime: the least must come first"},
      {R"("from": "surface")", R"(give a "shape", or a body as "carried_by")"},
      {R"("from": "surface", "carried_by": "ground")", "a plane has no end"},
      {R"("shape": {"type": "mesh", "vertices": [[0,0,0], [1,0,0], [0,1,0]], "triangles": [[0,1,2]]})",
       "only a closed mesh"},
      {R"("from": "breaks", "rate": 5)", "events say where and when"},
      {R"("bodies": "ball")", R"(use "carried_by")"},
      {R"("carried_by": "bal")", R"(did you mean "ball"?)"},
      {R"("turbulence": 1)", R"(only through their "drag")"},
      {R"("buoyancy": 1)", R"(with a "temperature")"},
      {R"("size": 1)", R"(use "width")"},
      {R"("brownian": {"diffusion": 1}, "speed": 1)", "no inertia"},
      {R"("start": 2, "end": 1)", "must end after it starts"},
      {R"("collides_with": "toy")", "toys"},
      {R"("count": 1}, {"name": "ball")", R"(something else in the scene is named "ball")"}};
  for (const auto& mistake : mistakes)
    EXPECT_TRUE(says(refusal_of([&] { particles_with(mistake.first); }), mistake.second));
}

TEST(ReadParticles, EachBreakOfTheSampleWallRaisesDust) {
  SceneOptions options{{{"time.duration", "0.5", "--duration"}}};
  struct Counter : LastParticles {
    std::size_t breaks = 0;
    void add(const Frame& frame) override {
      breaks += std::ranges::count(frame.events, EventKind::kBreak, &Event::kind);
      last = frame;
    }
  } sink;
  const SceneDescription scene = read_scene(KILN_SOURCE_DIR "/scenes/wall_dust.json", options).scene;
  bake(scene, {.threads = 1}, sink);
  const ParticleSystemDescription& dust = scene.particles->systems.back();
  ASSERT_EQ(dust.emitter.source, ParticleSource::kBreaks);
  EXPECT_GT(sink.breaks, 20U);
  EXPECT_EQ(sink.last.particles.back().ids.size(), sink.breaks * dust.emitter.count);
}

}  // namespace
}  // namespace kiln
