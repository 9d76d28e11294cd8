// A scene that a program steps.
#pragma once

#include <optional>
#include <string_view>

#include "kiln/scene.h"

namespace kiln::api {

struct WorldOptions {
  int threads = 0;                       // 0 is one for each usable core. It never changes a result.
  bool record = false;                   // keep a log of all edits, for World::write_inputs
  std::function<void(double)> progress;  // of the search for a scene's targets; it may throw
};

// Of two bodies, `a` is the one that comes first in World::names.
struct Contact {
  std::string a, b;
  Vec3 point{}, normal{};  // the normal is from a to b
  Vec3 velocity{};         // of b against a, at the point
  Vec3 force{};            // on b, in the last step
  double gap = 0;          // negative for an overlap
};

struct Hit {
  std::string body;
  double distance = 0;
  Vec3 point{}, normal{};  // on its surface, and out of it
};

struct Placing {
  std::optional<Vec3> position;  // of the pivot; by default the scene's, and so is the next
  std::optional<Quat> rotation;
  Vec3 velocity{}, angular_velocity{};
};

// With no edits, its steps give the bits of a bake. Edits take effect in the next call of `step`, but a body that is
// added, placed or removed shows that at once. Pushing a body that is absent does nothing.
class KILN_PUBLIC World {
 public:
  explicit World(const Scene& scene, const WorldOptions& options = {});
  World(World&&) noexcept;
  World& operator=(World&&) noexcept;
  ~World();

  // Steps of the physics clock. If `after_each` throws, the world stays at that step. After a RunError it can only be
  // restored.
  void step(std::int64_t count = 1, const std::function<void()>& after_each = {});
  std::int64_t steps() const;
  double step_rate() const;  // steps in a second

  // The scene's bodies by name, and then those that were added. A body keeps its place when it is removed.
  const std::vector<std::string>& names() const;
  // As a bake's frame shows them. The first look after a step, or the first cast, costs about one step.
  const Bodies& bodies();
  Points points();
  std::vector<Contact> contacts();                             // those that pushed in the last step
  std::vector<Event> events();                                 // of the last call of `step`
  std::vector<std::string> warnings(std::size_t skipped = 0);  // all so far, but for so many of the first

  // At a point in the world, or else at the centre of mass.
  void apply_impulse(const std::string& body, const Vec3& impulse, const std::optional<Vec3>& point = {},
                     const Vec3& angular_impulse = {});
  // At the centre of mass, through all of the next call of `step`.
  void apply_force(const std::string& body, const Vec3& force, const Vec3& torque = {});
  // A kinematic body leaves its keys, arrives here at the end of the next call of `step`, and stays. By default it
  // keeps its rotation.
  void move_to(const std::string& body, const Vec3& position, const std::optional<Quat>& rotation = {});
  // Replaces the keys of a joint's motor, or of its second or later one. A motor with a speed takes this one at once,
  // in rad/s or length/s. One with a target goes to this, in degrees or as a length, over the next call of `step`.
  void set_motor(const std::string& joint, double value, int motor = 0);

  // One body, as JSON with the keys of a scene's. It may name the materials, shapes and groups of the scene file.
  void add(const std::string& json);
  void remove(const std::string& body);
  // Puts a body somewhere at once, and brings it back if it is absent. It is far quicker than `add`.
  void place(const std::string& body, const Placing& placing = {});

  // The nearest body along a ray, which passes out of a solid that it starts in.
  std::optional<Hit> cast_ray(const Vec3& origin, const Vec3& direction, double reach = 1e9,
                              const std::vector<std::string>& ignored = {});
  // The first body that a shape touches on its way. `shape` is JSON, as a body's "shape" in a scene.
  std::optional<Hit> sweep(const std::string& shape, const Vec3& position, const Quat& rotation, const Vec3& direction,
                           double reach = 1e9, const std::vector<std::string>& ignored = {});

  // In each step, it is shown the nearest contact of each pair of bodies that touch or are about to, unless both are at
  // rest asleep. If it returns false, they pass through each other in that step. It may use no function of the world
  // but `names` and `steps`. If it throws, that pair collides, and `step` throws once the step is done.
  void set_contact_filter(std::function<bool(const Contact&)> filter);

  // A game's own state. It is saved, restored and digested with the world's.
  const std::string& user_data() const;
  void set_user_data(std::string bytes);

  // The bytes restore into any world of the same scene and the same build of the engine. Others are refused.
  std::string save();
  void restore(std::string_view bytes);
  std::string digest();  // equal for equal states, on any machine

  // Writes the edits that led to this step, for `kiln bake --inputs`. The world must have been made with `record`.
  void write_inputs(const std::filesystem::path& file);

 private:
  friend class Lockstep;
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace kiln::api
