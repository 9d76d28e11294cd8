// Where a ray is inside a collider. Winding numbers are counted, so the faces that one shell or part has inside another
// are passed over.
#pragma once

#include <optional>

#include "core/collision/collider.h"
#include "core/geometry/ray.h"

namespace kiln {

struct SolidSpan {
  double from = 0, to = 0;
  std::uint32_t piece = kNone;  // that the ray leaves through
  Vec3 normal;                  // there
};

// False for planes and the triangles of a soup.
bool has_inside(const Collider& collider, std::uint32_t piece);

struct RayEntry {
  double distance = 0;
  Vec3 normal;  // against the ray
};

// Where the ray enters one bounded piece. A triangle with nothing behind it is entered from either side.
std::optional<RayEntry> ray_entry(const Collider& collider, std::uint32_t piece, const Ray& ray);

// In order along the ray, which is in the collider's frame and has a unit direction. It must go up in a height field.
std::vector<SolidSpan> solid_spans(const Collider& collider, const Ray& ray);

}  // namespace kiln
