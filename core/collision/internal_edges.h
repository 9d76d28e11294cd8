// Removes ghost collisions with the internal edges of a mesh. Where a triangle's neighbours go on from its edge, that
// is no edge of the surface, and must not catch what slides over it.
#pragma once

#include "core/collision/collider.h"

namespace kiln {

inline constexpr double kLevelSlope = 1e-6;  // a slope below this is rounding; mesh files hold floats

// Calls visit(vertex) for the far corners of the triangles on an edge, and any other vertex that is joined to both
// ends.
template <class Visit>
void for_common_neighbours(const ColliderSurface& surface, std::uint32_t from, std::uint32_t to, const Visit& visit) {
  std::span<const std::uint32_t> few = surface.neighbours[from], many = surface.neighbours[to];
  if (few.size() > many.size()) std::swap(few, many);
  for (const std::uint32_t vertex : few) {
    if (std::ranges::binary_search(many, vertex)) visit(vertex);
  }
}

enum class Exposure : std::uint8_t {
  kExposed,  // the surface really faces this way here
  kUseFace,  // it goes on flat or rises, so only the triangle's own face can be touched
  kHidden,   // a neighbour is in front, and has the contact
};

// `direction` is a contact normal that points away from the triangle, in the collider's frame.
Exposure exposure_of(const ColliderSurface& surface, std::uint32_t triangle, const Vec3& direction,
                     double since_deformed);

// Whether the triangle's leading corner would be exposed to `direction` after a turn of about `slope` radians.
bool is_nearly_exposed(const ColliderSurface& surface, std::uint32_t triangle, const Vec3& direction, double slope,
                       double since_deformed);

// Whether the surface rises along `up` from the vertex, or stays level with it toward `forward`.
bool goes_on(const ColliderSurface& surface, std::uint32_t vertex, const Vec3& forward, const Vec3& up,
             double since_deformed);

}  // namespace kiln
