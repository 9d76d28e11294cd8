// A run that a program steps and edits. Bodies go by their places in `scene()`: by name, and then as they were added.
#pragma once

#include <memory>

#include "core/collision/casts.h"
#include "core/run/live/edit.h"
#include "core/run/ordered_scene.h"
#include "core/run/run.h"

namespace kiln {

// In the engine's units. The normal points from a to b.
struct BodyContact {
  BodyId a = kNone, b = kNone;
  Vec3 point, normal;
  Vec3 velocity;  // of b against a, at the point
  Vec3 force;     // on b
  double gap = 0;
};

struct BodyHit : CastHit {
  BodyId body = kNone;
};

// Edits wait for the next step, so what is read between two steps does not depend on the order of reads and edits.
// Only a body that is placed or removed shows that at once.
class LiveWorld {
 public:
  // What the options point to must outlive it. If `records`, it keeps a log.
  LiveWorld(SceneDescription scene, RunOptions options, bool records);

  const SceneDescription& scene() const { return named_; }
  std::int64_t steps() const { return own_.steps; }

  // `subject` is a body or a joint of scene(). It must pass EditRules.
  void queue(Edit edit);
  // Appends the only body of `part` as append_latent_body does, and queues its placing.
  void add(const SceneDescription& part, BodyId parent = kNone);

  Quat keyed_rotation(BodyId body) const;  // that a kinematic body has now, or is about to be placed with

  // Decides for each near pair, by its nearest contact, whether it collides. It must not throw, or use this world.
  using Filter = std::function<bool(const BodyContact&)>;

  // Queued forces act through all the steps, and queued goals are reached at their end. `goes_on` is asked after each.
  void step(std::int64_t count, const Filter& filter, const std::function<bool()>& goes_on);

  // As the engine holds it, which costs nothing. Its velocity is the one that an edit beside it would leave it with.
  struct HeldBody {
    Role role = Role::kAbsent;
    Motion motion;  // of its principal frame
    const BodyInertia* inertia = nullptr;
    const Collider* collider = nullptr;
  };
  HeldBody held(BodyId body);
  std::vector<BodyId> neighbours(BodyId body);  // rising: those that it may collide with, and whose bounds are near

  // These are as a bake's frame at this step has them. The first after a step costs about as much as a step.
  std::span<const BodySample> bodies();
  Frame points();  // with only its deformables and particles
  Shot point_names();

  std::span<const Event> events() const { return own_.events; }  // of the last call of `step`
  std::span<const Warning> warnings();                           // all so far; only their words and frames serve
  std::vector<BodyContact> contacts();                           // those that pushed in the last step

  // `shape` is null for a ray from the pose's position. The direction is a unit vector.
  std::optional<BodyHit> cast(const Collider* shape, const Pose& from, const Vec3& direction, double reach,
                              std::span<const BodyId> ignored);

  // Gives the state in parts that are equal in equal worlds: one for each body, and then those of `other_parts`.
  void for_each_part(const std::function<void(std::string_view)>& visit);
  std::vector<std::string> other_parts() const;

  // The bytes suit a world of the same scene, with the same bodies added. `restore` throws UnfitSavedRun.
  std::string save(std::string start);  // after `start`
  void restore(std::string_view bytes);
  // Replaces the added bodies. Only `restore` may follow.
  void set_added(std::span<const SceneDescription* const> parts);

  // Nothing if it keeps none, or was restored to a state that its own steps have not led to.
  std::optional<EditLog> log() const;

 private:
  friend struct LiveFields;

  // What is saved beside the run. Bodies and joints are in the engine's order, except in events.
  struct OwnState {
    std::int64_t steps = 0;
    std::vector<Edit> queued;
    std::map<BodyId, std::vector<Key>> keys;  // that have replaced the scene's
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<MotorKey>> motor_keys;  // by joint and freedom
    std::vector<BodyPair> passes;                                                         // of the last step
    std::vector<Event> events;
    std::uint64_t history = 0;  // a hash of all the edits and passes so far
  };
  struct KeptLog {
    EditLog entries;
    std::map<std::int64_t, std::uint64_t> history_after;  // by step: those that changed it
  };

  Run& run();
  void rebuild(bool keeps_state);
  void show_keys(const OwnState& earlier);
  void take_step(std::span<const Edit> edits, bool is_first, const Filter& filter);
  void note_step(std::span<const Edit> edits, bool is_first);
  void cut_log();
  BodyId own_id(BodyId body) const { return body < own_bodies_ ? ordered_->by_place().bodies(body) : body; }
  void show_queued(const Edit& edit);
  BodyContact contact_of(const State& state, PairId pair, const Contact& contact) const;

  SceneDescription named_;
  const std::size_t own_bodies_, own_shapes_, own_materials_;  // before any were added
  RunOptions options_, ordered_options_;
  std::unique_ptr<OrderedScene> ordered_;
  std::unique_ptr<Run> run_;
  bool is_stale_ = false;  // the run lacks bodies that have been added
  OwnState own_;
  std::optional<KeptLog> log_;
  std::vector<BodySample> view_;  // empty until it is asked for
};

// Appends the only body of `part` as a latent one: it is absent until a program places it. If it is a piece of
// a `parent`, the forces and emitters that choose that choose it too, and it passes what that passes.
void append_latent_body(const SceneDescription& part, SceneDescription& scene, BodyId parent = kNone);

}  // namespace kiln
