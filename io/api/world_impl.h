#pragma once

#include <unordered_map>

#include "core/base/thread_team.h"
#include "core/run/live/edit_rules.h"
#include "core/run/live/live_world.h"
#include "io/api/boundary.h"
#include "io/jobs/live/added_body.h"
#include "kiln/world.h"

namespace kiln::api {

struct World::Impl {
  Impl(const Scene& given, const WorldOptions& options);

  // Does work that needs the world to be between two steps, and sound. `run` is for what has parallel loops.
  template <class Work>
  decltype(auto) use(const Work& work) {
    check_usable();
    return guarded(work);
  }
  template <class Work>
  void run(const Work& work) {
    use([&] { team.run(std::cref(work)); });
  }
  void check_idle() const;
  void check_usable() const;

  const Inputs& inputs() const { return scene.impl().inputs; }
  BodyId body_named(const std::string& name) const;
  void queue(const Edit& edit);
  Contact contact_of(const BodyContact& contact) const;
  void list_names();

  // One for each body, and then for each of the other parts.
  std::vector<std::uint64_t> part_digests();
  std::vector<std::string> other_parts() const;

  // A shape that has been swept. Its collider points into its scene.
  struct SweptShape {
    SceneDescription part;
    Collider collider;
  };
  std::optional<Hit> cast(const Collider* shape, const Pose& from, const Vec3& direction, double reach,
                          const std::vector<std::string>& ignored);

  const Scene scene;
  const std::string identity;  // of the scene and its settings
  ThreadTeam team;
  std::unique_ptr<LiveWorld> live;
  std::optional<EditRules> rules;
  Shot other_names;  // of joints, deformables and particles

  std::vector<AddedBody> added;
  std::vector<std::string> names;
  std::unordered_map<std::string, BodyId> ids;
  std::string user_data;
  std::function<bool(const Contact&)> filter;

  std::optional<Bodies> shown;
  std::map<std::string, SweptShape> swept_shapes;  // by their JSON
  std::size_t last_saved_size = 0;
  bool is_stepping = false;
  std::string failure;  // of a step that was left half-way
};

kiln::Quat rotation_of(const Quat& given);  // of unit length
std::uint64_t digest_of(std::span<const std::uint64_t> parts);

}  // namespace kiln::api
