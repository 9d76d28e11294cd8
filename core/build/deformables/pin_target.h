// What a pin holds its points to, and how they follow it.
#pragma once

#include "core/build/deformables/draft.h"

namespace kiln {

// The world, if it has none of these.
struct PinTarget {
  BodyId body = kNone;
  const Figure* figure = nullptr;  // the body's skin; or with no body, a ragdoll
  std::uint32_t bone = kNone;      // a node of that figure
  std::uint32_t item = kNone;      // a deformable

  bool has_skin() const { return figure != nullptr && bone == kNone; }
};

// Of several bodies that an import made, it is the one that the points are nearest to. Fails at a name that is unknown.
PinTarget target_named(const spec::Field<spec::Name>& body, const spec::Field<spec::Name>& bone,
                       std::span<const Vec3> points, const Draft& draft);

// A deformable that was modelled on a figure at rest, and is skinned to it. By point.
struct Garment {
  const Figure* figure = nullptr;
  std::vector<Vec3> points;
  std::vector<SkinWeights> weights;
};

// Moves the deformable's start to where the figure's pose at time 0 takes it. `own` is its own skin, if it has one.
Garment put_on(const Figure& figure, const std::optional<Figure>& own, Draft& draft);

// Adds the pin to the deformable: as several, if its points lie on several parts of a body.
void attach(Pin pin, const PinTarget& target, const Garment& garment, Draft& draft);

// The same pin, with only those of its points whose places in its list are chosen. It must have no goals yet.
Pin part_of(const Pin& pin, const std::function<bool(std::size_t)>& is_chosen);

}  // namespace kiln
