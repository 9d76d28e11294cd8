// Flat-sided bodies first touch corner to face or edge to edge. These are the two tests, for a move along a straight
// line. Vectors are in any one frame.
#pragma once

#include <optional>
#include <span>

#include "core/collision/mesh_features.h"
#include "core/math/vec3.h"

namespace kiln {

struct FeatureLimits {
  double margin = 0;    // the widest gap that is wanted, beyond what the move closes
  double depth = 0;     // the deepest overlap
  double rounding = 0;  // a point this far outside a face or past an edge's end is still on it
  double border = 0;    // a contact this near to where a feature ends may only be a graze
  double slope = 0;     // a feature counts if a turn by this many radians could make it the foremost

  // How far a feature of this size counts beyond an end at which the surface goes on. Further off, the surface may have
  // turned away again, and a real overlap there belongs to another feature.
  double overhang(double size, double gap) const { return std::min({margin, size / 4, gap < 0 ? border : kInfinity}); }

  bool accept(double gap, double closing) const { return gap >= -depth && gap - std::max(0.0, closing) <= margin; }
};

// Where two features meet, on their way.
struct FeatureMeeting {
  bool is_at_border = false;
  bool is_ahead = false;  // they are not over each other yet
};

// Above a ridge, a point is over neither of its faces. So they count as wider by this share of the gap.
inline constexpr double kRidgeSlope = 0.12;

// The share of a move after which a gap is closed, or all of it.
inline double arrival_of(double gap, double closing) { return gap <= 0 ? 0 : closing > gap ? gap / closing : 1; }

// For a corner that is `gap` over a face, whose corners wind counter-clockwise about the unit `normal`. Only a triangle
// has `features`, and only one of a soup has `behind_corner`: a point within the corner's body.
inline std::optional<FeatureMeeting> meet_face(std::span<const Vec3> face, const Vec3& normal,
                                               TriangleFeatures features, const Vec3& corner, const Vec3& move,
                                               double gap, double closing, const FeatureLimits& limits,
                                               const Vec3* behind_corner = nullptr) {
  const double arrival = arrival_of(gap, closing), gap_then = std::max(0.0, gap - closing);
  const Vec3 shift = move * arrival;
  bool is_over = true, arrives = true, arrives_but_for_hollows = true, is_at_border = false;
  for (std::size_t k = 0; k < face.size(); ++k) {
    const Vec3 outward = cross(face[k + 1 < face.size() ? k + 1 : 0] - face[k], normal);
    const double span = length(outward), now = dot(corner - face[k], outward), then = now + dot(shift, outward);
    // A face goes on unseen beneath one that rises from it.
    const bool is_hollow = k < 3 && features.has(TriangleFeatures::kHollowEdge, static_cast<int>(k));
    // In a soup it goes on only as far as a corner may be pressed into the wall.
    const bool ends_at_wall = behind_corner != nullptr && dot(*behind_corner - face[k], outward) < 0 &&
                              features.has(dot(*behind_corner - face[k], normal) > 0 ? TriangleFeatures::kWallInFront
                                                                                     : TriangleFeatures::kWallBehind,
                                           static_cast<int>(k));
    const double overhang = is_hollow      ? limits.overhang(dot(face[k] - face[(k + 2) % 3], outward) / span, gap)
                            : ends_at_wall ? limits.border
                                           : 0;
    const bool is_within = then <= (std::max(overhang, limits.rounding) + kRidgeSlope * gap_then) * span;
    is_over = is_over && now <= (limits.rounding + kRidgeSlope * std::max(0.0, gap_then > 0 ? gap : 0)) * span;
    arrives = arrives && is_within;
    arrives_but_for_hollows = arrives_but_for_hollows && (is_within || is_hollow);
    if (!arrives && !is_over) return std::nullopt;
    is_at_border = is_at_border || then > -limits.border * span;
  }
  if (!arrives && gap_then == 0 && !arrives_but_for_hollows) return std::nullopt;
  return FeatureMeeting{is_at_border, !is_over};
}

// Two edges, seen along the direction that is at right angles to both.
class EdgeCrossing {
 public:
  // `offset` is from the start of a to that of b.
  EdgeCrossing(const Vec3& along_a, const Vec3& along_b, const Vec3& offset)
      : along_a_(along_a), along_b_(along_b), offset_(offset), across_(cross(along_a, along_b)) {}

  // Edges that are all but parallel touch at their ends, which are corners.
  bool is_sound() const { return length_squared(across_) > 1e-8 * length_squared(along_a_) * length_squared(along_b_); }
  bool is_farther_than(double gap) const {
    return square(dot(offset_, across_)) > square(gap) * length_squared(across_);
  }
  Vec3 direction() const { return normalized(across_); }

  // Where they cross, as shares of each edge, once b has been shifted.
  std::pair<double, double> shares(const Vec3& shift) const {
    const Vec3 side = cross(across_, offset_ + shift) * (1 / length_squared(across_));
    return {dot(side, along_b_), dot(side, along_a_)};
  }

 private:
  Vec3 along_a_, along_b_, offset_, across_;
};

// Whether a corner or an edge faces a direction, from the lines that lead away from it along the surface.
class Facing {
 public:
  explicit Facing(const Vec3& direction) : direction_(direction) {}

  void add(const Vec3& line) {
    const double size = length(line), rise = size > 0 ? dot(line, direction_) / size : 0;
    steepest_ = std::max(steepest_, rise);
    sum_ += rise;
  }

  // A blunt feature of a solid is nearly level from the inside too.
  bool holds(double slope, bool is_solid) const { return steepest_ <= slope && (!is_solid || sum_ <= 0); }

 private:
  Vec3 direction_;
  double steepest_ = -1, sum_ = 0;
};

}  // namespace kiln
