// What water knows of each body: its shape, and for the coming step, which of its hollows are dry and whether it lies
// in another's.
#pragma once

#include "core/forces/field.h"
#include "core/rigid/inertia.h"

namespace kiln {

class Flotation {
 public:
  // All three must outlive it.
  Flotation(const SceneDescription& scene, const std::vector<BodyInertia>& inertias, std::span<const Field> fields);

  // Null if the scene has no water.
  const FloatingShape* shape_of(BodyId body) const {
    return shapes_.empty() ? nullptr : &shapes_[scene_.bodies[body].shape];
  }

  // The dynamic and keyframed bodies that may keep something dry.
  std::size_t vessels() const { return vessels_.size(); }
  BodyId body_of(std::size_t vessel) const { return vessels_[vessel].body; }

  // These follow from the state, and are set before each step. Poses are those of principal frames. See Hollows::flood
  // for `wet`. A vessel that is absent has no pose.
  void flood(std::size_t vessel, const std::optional<Pose>& pose, double time, std::vector<char>& wet);
  bool has_dry_basin(std::size_t vessel) const { return !vessels_[vessel].dry_faces.empty(); }
  void clear_shelters();
  void shelter_if_inside(std::size_t vessel, BodyId cargo, const Pose& pose, double size);

  bool is_sheltered(BodyId body, const Field& water) const {
    return !bodies_.empty() && bodies_[body].sheltered_from == &water;
  }
  std::span<const Triangle> dry_faces(BodyId body, const Field& water) const;

 private:
  struct Vessel {
    BodyId body = kNone;
    const Field* water = nullptr;  // that it lies in
    Pose pivot;
    Waterline waterline;
    std::vector<Triangle> dry_faces;
    std::vector<char> wet;  // as it was left
  };

  struct Body {
    std::uint32_t vessel = kNone;
    const Field* sheltered_from = nullptr;
  };

  const Field* water_at(BodyId body, const Pose& pose, double time) const;

  const SceneDescription& scene_;
  const std::vector<BodyInertia>& inertias_;
  std::vector<const Field*> waters_;
  std::vector<FloatingShape> shapes_;  // by shape; empty without water
  std::vector<Body> bodies_;           // the same
  std::vector<Vessel> vessels_;
  std::vector<BodyId> sheltered_;
};

}  // namespace kiln
