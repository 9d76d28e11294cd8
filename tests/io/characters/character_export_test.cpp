#include "core/geometry/shown_mesh.h"
#include "io/cache/shot_record.h"
#include "io/export/gltf/gltf.h"
#include "io/export/loop/loop_sink.h"
#include "io/export/usd/usd.h"
#include "tests/io/characters/character_files.h"

namespace kiln {
namespace {

class CharacterExport : public Characters {
 protected:
  CharacterExport() {
    walk(1);
    turn(kSpine, kUnitX, 0, 60);
    turn(kNose, kUnitZ, 0, 160);
  }

  void write(const KeptFrames& kept, const std::string& name, const ExportOptions& options = {}) const {
    AtomicFile file(folder / name);
    const auto sink = name.ends_with(".glb") ? make_gltf_sink(file, options) : make_usd_sink(file, options);
    sink->begin(kept.shot);
    for (const Frame& frame : kept.frames) sink->add(frame);
    sink->finish();
    file.commit();
  }

  static std::vector<Vec3> points_at(const MeshFile& file, double time) {
    return Rig(file, {}).mesh_of(mesh_nodes(file), time).vertices;
  }
};

TEST_F(CharacterExport, GltfHasTheFilesOwnBonesAndTheSkinWhereItsBodiesAre) {
  for (const std::string world : {"", R"(, "units": "cm", "up": "z")"}) {
    const KeptFrames kept = baked(load(ragdoll(R"("release_time": 0.5)"), world));
    write(kept, "shot.glb");
    const MeshFile file = read_mesh_file(folder / "shot.glb");
    ASSERT_EQ(file.surfaces.size(), 1);
    std::string names;
    for (const MeshFile::Bone& bone : file.surfaces[0].bones) names += file.nodes[bone.node].name + " ";
    EXPECT_EQ(names, "head root hips spine nose ");

    // After the release, the head and the nose that has stopped turning on it go as their body does.
    const bool is_z_up = !world.empty();
    const Affine to_scene{is_z_up ? kYUpToZUp * 100 : kIdentity};
    const Affine carried =
        inverse(to_scene) * to_affine(kept.body(10, "head").pose * inverse(kept.body(5, "head").pose)) * to_scene;
    const std::vector<Vec3> early = vertices_at(0.3), released = vertices_at(0.5);
    const std::vector<Vec3> shown_early = points_at(file, 0.3), shown_late = points_at(file, 1);
    for (std::size_t v = 0; v < early.size(); ++v) {
      EXPECT_TRUE(is_near(shown_early[v], early[v], 1e-5));
      if (v >= 16) {
        EXPECT_TRUE(is_near(shown_late[v], carried * released[v], 1e-5));
      }
    }
  }
}

TEST_F(CharacterExport, AFileThatRestsInAnotherPoseThanItWasBoundInKeepsItsBinding) {
  document["nodes"][kHead]["rotation"] = {0, 0, 0.6, 0.8};
  document["nodes"][kRoot]["scale"] = {2, 2, 2};
  write(baked(load(ragdoll(R"("release_time": 0.5)", R"(, "position": [1, 2, 3], "scale": 0.5)"))), "shot.glb");
  const std::vector<Vec3> right = vertices_at(0.4), shown = points_at(read_mesh_file(folder / "shot.glb"), 0.4);
  for (std::size_t v = 0; v < right.size(); ++v) EXPECT_TRUE(is_near(shown[v], right[v] / 2 + Vec3{1, 2, 3}, 1e-5));
}

TEST_F(CharacterExport, ALoopClosesAndKeepsTheLaterFramesWheneverTheReleaseIs) {
  for (const std::string release : {"0", "0.2", "0.5", "0.9", "5"}) {
    const LoadedScene loaded = load(ragdoll(R"("release_time": )" + release));
    KeptFrames looped;
    const AtomicFile beside(folder / "scratch");
    LoopSink loop({&looped}, beside, 0.3, {});
    bake(loaded.scene, {.threads = 1}, loop);
    looped.shot = shot_from(shot_record(looped.shot)).shot;
    write(looped, "loop.glb");
    write(baked(loaded), "plain.glb");
    const MeshFile shown = read_mesh_file(folder / "loop.glb"), plain = read_mesh_file(folder / "plain.glb");
    for (const auto& [time, plain_time] : {std::pair{0.0, 0.7}, {0.3, 0.3}, {0.4, 0.4}, {0.7, 0.7}}) {
      const std::vector<Vec3> points = points_at(shown, time), right = points_at(plain, plain_time);
      // One that falls follows its bodies before the release too, whose keys are within 0.015% of its size.
      const double limit = plain_time < std::stod(release) && release != "5" ? 1.5e-4 : 1e-5;
      for (std::size_t v = 0; v < right.size(); ++v) ASSERT_LT(length(points[v] - right[v]), limit) << release;
    }
  }
}

TEST_F(CharacterExport, KeyReductionDropsTheMorphTargetsOfASkinThatPlays) {
  const KeptFrames kept = baked(load(imported(R"(, "type": "kinematic")")));
  write(kept, "all.glb");
  write(kept, "few.glb", {.key_error = 0.01});
  EXPECT_LT(folder.read("few.glb").size(), 0.7 * folder.read("all.glb").size());
  const MeshFile all = read_mesh_file(folder / "all.glb"), few = read_mesh_file(folder / "few.glb");
  for (const Frame& frame : kept.frames) {
    const std::vector<Vec3> right = points_at(all, frame.when.time), shown = points_at(few, frame.when.time);
    for (std::size_t v = 0; v < right.size(); ++v) EXPECT_TRUE(is_near(shown[v], right[v], 0.01));
  }
}

TEST_F(CharacterExport, TheBodiesShowOnlyAsCollisionGeometry) {
  const KeptFrames kept = baked(load(ragdoll("")));
  ExportOptions options;
  write(kept, "skin.usda", options);
  options.geometry = ShownGeometry::kCollision;
  write(kept, "hulls.usda", options);
  write(kept, "hulls.glb", options);
  EXPECT_EQ(mesh_nodes(read_mesh_file(folder / "hulls.glb")).size(), 3);
  EXPECT_TRUE(says(folder.read("hulls.usda"), R"(def Xform "spine")"));
  EXPECT_FALSE(says(folder.read("hulls.usda"), "SkelRoot"));
  EXPECT_FALSE(says(folder.read("skin.usda"), R"(def Xform "spine")"));
  EXPECT_TRUE(
      says(folder.read("skin.usda"), R"(joints = ["root", "root/hips", "root/hips/spine", "root/hips/spine/head", )"));
}

TEST_F(CharacterExport, TheCacheHoldsAllThatAnExportNeeds) {
  KeptFrames kept = baked(load(ragdoll(R"("release_time": 0.5)")));
  write(kept, "first.glb");
  kept.shot = shot_from(shot_record(kept.shot)).shot;
  write(kept, "second.glb");
  EXPECT_EQ(folder.read("first.glb"), folder.read("second.glb"));

  CharacterScene looped = *kept.shot.characters;
  looped.items[0].bones[1].parent = 0;
  kept.shot.characters = std::make_shared<CharacterScene>(looped);
  EXPECT_THROW(shot_from(shot_record(kept.shot)), CacheDamage);
}

}  // namespace
}  // namespace kiln
