// Closest points on simple figures, and between any two convex cores (see convex.h).
#pragma once

#include <array>
#include <optional>

#include "core/collision/convex.h"

namespace kiln {

Vec3 closest_on_segment(const Segment& segment, const Vec3& point);

// From the closest point of `a` to that of `b`.
Segment closest_between(const Segment& a, const Segment& b);

struct SignedDistance {
  double distance = 0;  // negative inside
  Vec3 normal;
};

// The point and the normal are in the frame of the piece, which tapers.
SignedDistance distance_to_cone(const Convex& cone, const Vec3& local);

// The closest point of any core but a hull's; `point` itself if it is inside.
Vec3 closest_on_core(const Convex& piece, const Vec3& point);

// The pairs of corners between which a search ended. The next search of the same pieces starts there.
struct Simplex {
  std::array<std::uint16_t, 3> of_a{}, of_b{};
  std::uint16_t count = 0;
};

struct CoreDistance {
  Vec3 normal;          // unit, from a to b
  double distance = 0;  // along it
  Vec3 on_a;
};

// GJK (Gilbert, Johnson and Keerthi 1988, "A Fast Procedure for Computing the Distance Between Complex Objects in
// Three-Dimensional Space"), from `simplex` or else along `guess`. Nothing if the cores are within `precision` of
// touching.
std::optional<CoreDistance> core_distance(const Convex& a, const Convex& b, const Vec3& guess, double precision,
                                          Simplex& simplex);

// The answer without a search, if the simplex is a face with a corner over it or two edges that cross, and they still
// face each other about along `guess`. The cores may overlap, which makes the distance negative.
std::optional<CoreDistance> distance_if_unchanged(const Convex& a, const Convex& b, const Vec3& guess, double precision,
                                                  const Simplex& simplex);

}  // namespace kiln
