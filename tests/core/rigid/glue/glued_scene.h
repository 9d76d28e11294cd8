// Short ways to put glue in a test scene.
#pragma once

#include "core/build/fracture/bonds.h"
#include "core/build/fracture/fracture.h"
#include "core/math/twist.h"
#include "tests/core/rigid/joints/jointed_scene.h"

namespace kiln::testing {

// Bodies are named by their ids, so that they keep them in a bake.
struct GluedScene : JointedScene {
  using JointedScene::JointedScene;

  static std::string name_of(std::size_t id) { return std::to_string(10000 + id); }

  BodyId put(const Primitive& primitive, const Vec3& position, const Quat& rotation = {}) {
    add(name_of(bodies.size()), primitive, position, rotation);
    return bodies.size() - 1;
  }
  BodyId put_fixed(const Primitive& primitive, const Vec3& position) {
    add_fixed(name_of(bodies.size()), primitive, position);
    return bodies.size() - 1;
  }
  // It moves steadily by `travel` in a second.
  BodyId put_keyed(const Primitive& primitive, const Vec3& position, const Vec3& travel) {
    const BodyId id = put(primitive, position);
    bodies[id].type = BodyType::kKinematic;
    bodies[id].keys = {{0, {position, {}}}, {1, {position + travel, {}}}};
    return id;
  }

  // A box from the corner `low`, in equal bricks.
  std::vector<BodyId> bricks(const Vec3& low, const Vec3& size, int along_x, int along_y = 1) {
    const Vec3 brick = over(size, {1.0 * along_x, 1.0 * along_y, 1});
    std::vector<BodyId> ids;
    for (int y = 0; y < along_y; ++y) {
      for (int x = 0; x < along_x; ++x) ids.push_back(put(Box{brick / 2}, low + times(brick, {x + 0.5, y + 0.5, 0.5})));
    }
    return ids;
  }

  // The same in Voronoi pieces.
  std::vector<BodyId> shards(const Vec3& low, const Vec3& size, std::uint32_t count, std::uint64_t seed = 1) {
    std::vector<BodyId> ids;
    for (const Fragment& piece : fracture({{{Box{size / 2}}}}, {.cells = count, .seed = seed})) {
      ids.push_back(bodies.size());
      add(name_of(bodies.size()), piece.shape, low + size / 2 + piece.pivot);
    }
    return ids;
  }

  void set_moving(std::span<const BodyId> ids, const Vec3& centre, const Twist& velocity) {
    for (const BodyId id : ids) {
      bodies[id].velocity = velocity.at(bodies[id].pose.position - centre);
      bodies[id].angular_velocity = velocity.angular;
    }
  }

  // After all other joints.
  void glue(std::vector<BodyId> pieces, double strength, std::vector<BodyId> to = {}) {
    for (const Bond& bond : find_bonds(*this, {std::move(pieces), std::move(to)}))
      joints.push_back(glue_of(bond, strength));
  }

  std::size_t breaks() const { return bake().events(EventKind::kBreak).size(); }
};

// That the glue of scene_with(strength) holds at a little over `stress`, and breaks at a little under.
inline void expect_breaks_at(double stress, double margin, const std::function<GluedScene(double)>& scene_with) {
  EXPECT_EQ(scene_with(stress * (1 + margin)).breaks(), 0);
  EXPECT_GT(scene_with(stress / (1 + margin)).breaks(), 0);
}

}  // namespace kiln::testing
