// One deformable: its state, and all that follows from its description and its tears.
#pragma once

#include "core/deformable/elastic/elastic.h"
#include "core/deformable/elastic/rod.h"
#include "core/deformable/elastic/sheet_edges.h"
#include "core/frame/points.h"
#include "core/scene/stored_state.h"

namespace kiln {

class Deformable {
 public:
  Deformable(const SceneDescription& whole_scene, std::uint32_t own_index);

  // Both throw InputError if the state does not fit the description.
  void start_from(const StoredDeformable& stored);
  void resume(DeformableState saved);

  // Parts the cloth, and moves the two sides a little into their own triangles, so that contact can tell them apart.
  // `rebuild` must follow.
  void tear(const Split& split);
  void rebuild();

  // Must follow any change of the points.
  void begin_step();

  // A substep changes the state before the step is sure. `rewind` goes back to the first `keep` since `forget`.
  void keep();
  void rewind();
  void forget() { kept_.reset(); }

  // That of a last substep as long as the next one. It belongs to the middle of that, so it depends on the length. Only
  // the `memory` share of the acceleration is known to be smooth, and of the rest only a fall or a slide of the whole.
  Vec3 mean_velocity(std::uint32_t node, double substep, double memory) const {
    const Pace& pace = state.pace;
    if (pace.last_substep == substep || pace.last_substep == 0) return state.mean_velocities[node];
    const Vec3 fall = node < points() ? pace.falling * (1 - memory) : Vec3{};
    return state.mean_velocities[node] +
           (state.accelerations[node] * memory + fall) * ((pace.last_substep - substep) / 2);
  }
  Vec3 centre() const;

  std::uint32_t points() const { return state.points.size(); }
  std::uint32_t nodes() const { return masses.size(); }
  bool is_pinned(std::uint32_t point) const { return pin_of[point] != kNone && holding[pin_of[point]]; }
  bool is_crushed(std::uint32_t point) const { return crushed_ != nullptr && (*crushed_)[point]; }
  const Vec3& first_place(std::uint32_t point) const {
    return (description.start_points.empty() ? description.points : description.start_points)[origins[point]];
  }
  const Material& material() const { return scene.materials[description.material]; }

  ShotDeformable shown() const;
  DeformableSample sample() const;
  double kinetic_energy() const;
  StoredDeformable stored() const;

  const SceneDescription& scene;
  const std::uint32_t index;
  const DeformableDescription& description;
  const DeformableKind kind;
  const double gravity;  // the scene's, or the Earth's if that is more

  DeformableState state;
  std::vector<Vec3> rest;
  std::vector<Triangle> triangles;  // of its surface
  std::vector<SheetEdge> edges;     // the same
  std::vector<RodSegment> segments;
  std::vector<Quat> first_frames;      // at time 0
  std::vector<std::uint32_t> pin_of;   // by point, or kNone
  std::vector<bool> holding;           // by pin: in this step
  std::vector<std::uint32_t> origins;  // by point: the one in the description that it was torn from, or itself
  std::vector<double> masses;          // by node; for a frame, its moment of inertia
  std::vector<double> exposed;         // by point: the area that it shows to the wind
  std::vector<std::unique_ptr<Elastic>> elastics;
  double mass = 0, density = 0;
  double mean_edge = 0, longest_edge = 0;
  double radius = 0;  // from its points to its surface
  double skin = 0;    // the contact offset: the radius, or for a solid a small gap

  // As the step begins.
  Aabb bounds;
  std::vector<Vec3> facings;  // by point: a surface's normal, or a rope's tangent
  double stored_energy = 0;

 private:
  void take_rest_form();
  void part(const Split& split, std::vector<Vec3>* moved);
  void lump_masses();
  void make_elastics();

  const std::vector<bool>* crushed_ = nullptr;
  std::optional<DeformableState> kept_;
};

}  // namespace kiln
