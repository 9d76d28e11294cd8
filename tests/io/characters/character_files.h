// A small rigged character, and scenes of it.
#pragma once

#include "core/build/deformables/facts.h"
#include "core/run/bake.h"
#include "core/scene/characters.h"
#include "core/scene/find_body.h"
#include "io/check/advice.h"
#include "tests/io/gltf/gltf_files.h"

namespace kiln {

struct KeptFrames : FrameSink {
  void begin(const Shot& given) override { shot = given; }
  void add(const Frame& frame) override { frames.push_back(frame); }
  void finish() override {}

  const BodySample& body(std::size_t frame, const std::string& name) const {
    return frames.at(frame).bodies.at(std::ranges::find(shot.bodies, name, &ShotBody::name) - shot.bodies.begin());
  }
  const std::vector<Vec3>& points(std::size_t frame, std::size_t item = 0) const {
    return frames.at(frame).deformables.at(item).points;
  }

  Shot shot;
  std::vector<Frame> frames;
};

// The node "hero" has three blocks of 0.2 x 0.4 x 0.2, one above another from y = 1, on the bones hips, spine and head.
// A tiny nose hangs from the head, and no vertex follows the root. The skin lists the head first.
class Characters : public GltfReading {
 protected:
  static constexpr int kRoot = 1, kHips = 2, kSpine = 3, kHead = 4, kNose = 5;  // nodes
  static constexpr int kJoints[] = {kHead, kRoot, kHips, kSpine, kNose};
  static constexpr const char* kGround = R"({"name": "ground", "type": "static", "shape": {"type": "plane"}})";

  Characters() {
    document["nodes"] = Json::parse(R"([{"name": "hero", "mesh": 0, "skin": 0}, {"name": "root", "children": [2]},
      {"name": "hips", "translation": [0, 1, 0], "children": [3]},
      {"name": "spine", "translation": [0, 0.4, 0], "children": [4]},
      {"name": "head", "translation": [0, 0.4, 0], "children": [5]}, {"name": "nose", "translation": [0, 0.2, 0.1]}])");
    document["scenes"][0]["nodes"] = {0, kRoot};
    std::vector<float> binds;
    for (const Vec3& head : {Vec3{0, 1.8, 0}, Vec3{}, Vec3{0, 1, 0}, Vec3{0, 1.4, 0}, Vec3{0, 2, 0.1}}) {
      const auto [x, y, z] = to_floats(-head);
      binds.insert(binds.end(), {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1});
    }
    add("skins", {{"joints", kJoints}, {"inverseBindMatrices", accessor("MAT4", binds)}});
    set_blocks({kHips, kSpine, kHead});
  }

  // The bones of the blocks, from the lowest up.
  void set_blocks(const std::array<int, 3>& bones) {
    std::vector<float> points, weights;
    std::vector<std::uint8_t> joints, corners;
    const auto add_block = [&](const Vec3& centre, const Vec3& half, int bone) {
      for (const int corner :
           {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5})
        corners.push_back(points.size() / 3 + corner);
      for (int i = 0; i < 8; ++i) {
        const Float3 point = to_floats(centre + times(half, {i & 1 ? 1.0 : -1, i & 2 ? 1.0 : -1, i & 4 ? 1.0 : -1}));
        points.insert(points.end(), point.begin(), point.end());
        joints.insert(joints.end(), {static_cast<std::uint8_t>(std::ranges::find(kJoints, bone) - kJoints), 0, 0, 0});
        weights.insert(weights.end(), {1, 0, 0, 0});
      }
    };
    for (int i = 0; i < 3; ++i) add_block({0, 1.2 + 0.4 * i, 0}, {0.1, 0.19, 0.1}, bones[i]);
    add_block({0, 2, 0.115}, splat(0.01), kNose);
    primitive() = {{"indices", accessor("SCALAR", corners)},
                   {"attributes",
                    {{"POSITION", accessor("VEC3", points)},
                     {"JOINTS_0", accessor("VEC4", joints)},
                     {"WEIGHTS_0", accessor("VEC4", weights)}}}};
  }

  // Both go on evenly for 2 s.
  void walk(float speed) {
    animate({{"node", kHips}, {"path", "translation"}}, {0, 2}, accessor<float>("VEC3", {0, 1, 0, 2 * speed, 1, 0}));
  }
  void turn(int bone, const Vec3& axis, double from_degrees, double to_degrees) {
    std::vector<float> turns;
    for (const double degrees : {from_degrees, to_degrees}) {
      const auto [x, y, z, w] = about_axis_degrees(axis, degrees);
      for (const double part : {x, y, z, w}) turns.push_back(static_cast<float>(part));
    }
    animate({{"node", bone}, {"path", "rotation"}}, {0, 2}, accessor("VEC4", turns));
  }

  // The items of "bodies", and more keys of the scene, each with a comma before it. Frames are 0.1 s apart.
  LoadedScene load(const std::string& bodies, const std::string& more = {}, double seconds = 1) const {
    read();
    folder.write("scene.json", R"({"kiln": 1, "time": {"fps": 10, "duration": )" + std::to_string(seconds) +
                                   R"(}, "bodies": [)" + bodies + "]" + more + "}");
    return read_scene(folder / "scene.json");
  }

  std::string refusal_with(const std::string& bodies, const std::string& more = {}) const {
    return refusal_of([&] { load(bodies, more); });
  }

  static KeptFrames baked(const LoadedScene& loaded, int threads = 1) {
    KeptFrames kept;
    bake(loaded.scene, {.threads = threads}, kept);
    return kept;
  }

  static std::string imported(const std::string& more = {}) { return R"({"import": "model.gltf")" + more + "}"; }
  static std::string ragdoll(const std::string& keys, const std::string& more = {}) {
    return imported(R"(, "ragdoll": {)" + keys + "}" + more);
  }
};

}  // namespace kiln
