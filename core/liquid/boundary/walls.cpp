#include "core/liquid/boundary/walls.h"

namespace kiln::liquid {
namespace {

constexpr double kLeastShare = 0.02;  // chosen: a wall that is hidden but for this is dropped

// A plane whose nearest point is on or behind a nearer plane is hidden. It comes into view as that point rises.
double share_seen(const Wall& wall, const Wall& nearer) {
  constexpr double kTouching = 1e-3;  // in spacings: it keeps the ratio finite
  const double alike = dot(wall.normal, nearer.normal);
  return std::clamp(1 - alike * std::max(wall.distance, kTouching) / std::max(nearer.distance, kTouching), 0.0, 1.0);
}

// Two walls at right angles hide part of the same space.
void count_corner_once(Wall& a, Wall& b) {
  constexpr double kOverlapOnLattice = 0.85, kMost = 0.5;  // the first suits a lattice at rest; the cap is chosen
  const double overlap = kOverlapOnLattice * (1 - std::abs(dot(a.normal, b.normal)));
  const double of_a = std::min(a.density.value, kMost), of_b = std::min(b.density.value, kMost);
  a.density.area *= 1 - overlap * of_b;
  b.density.area *= 1 - overlap * of_a;
  b.density.value -= overlap * of_a * of_b;
}

}  // namespace

bool WallFinder::look_around(const Aabb& box) {
  solids_.find_pieces(grown(box, kWallReach * spacing_), pieces_);
  const double reach = kWallReach * spacing_ + length(box.size()) / 2;
  std::erase_if(pieces_, [&](const Piece& piece) { return clearance_within(piece, box.centre(), 0).distance > reach; });
  return !pieces_.empty();
}

void WallFinder::find_near(const Vec3& point, std::uint32_t liquid) {
  near_.clear();
  behind_.clear();
  for (std::uint32_t p = 0; p < pieces_.size(); ++p) {
    const Piece& piece = pieces_[p];
    if (!solids_[piece.solid].meets[liquid]) continue;
    const auto [distance, normal] = clearance_within(piece, point, kWallReach * spacing_);
    if (distance >= kWallReach * spacing_) continue;
    const double facing = piece.is_triangle() && !piece.two_sided ? dot(triangle_normal(piece.shape), normal) : 1;
    if (facing > -1e-6) near_.push_back({.normal = normal, .distance = distance / spacing_, .piece = p});
    if (facing < -0.999) behind_.push_back({.normal = -normal, .distance = -distance / spacing_, .piece = p});
  }
  // A point is within a solid mesh if the nearest of its faces is turned away.
  std::erase_if(behind_, [&](const Wall& back) {
    return std::ranges::any_of(near_, [&](const Wall& front) {
      return piece_of(front).solid == piece_of(back).solid && front.distance <= 1e-6 - back.distance;
    });
  });
  if (!behind_.empty()) near_.push_back(*std::ranges::max_element(behind_, {}, &Wall::distance));
  std::sort(near_.begin(), near_.end(), [](const Wall& a, const Wall& b) {
    return a.distance != b.distance ? a.distance < b.distance : a.piece < b.piece;
  });
}

void WallFinder::find_densities() {
  for (Wall& wall : walls_) wall.density = wall_density(wall.distance);
  for (Wall& wall : walls_) {
    for (const Wall& other : walls_) {
      if (dot(wall.normal, other.normal) < -0.6) wall.width = std::min(wall.width, wall.distance + other.distance);
    }
  }
  for (std::size_t j = 0; j < walls_.size(); ++j) {
    walls_[j].density.value *= walls_[j].share;
    walls_[j].density.area *= walls_[j].share;
    for (std::size_t k = 0; k < j; ++k) count_corner_once(walls_[k], walls_[j]);
  }
}

std::span<const Wall> WallFinder::walls_of(const Vec3& point, std::uint32_t liquid) {
  find_near(point, liquid);
  walls_.clear();
  for (Wall wall : near_) {
    for (const Wall& nearer : walls_) wall.share *= share_seen(wall, nearer);
    if (wall.share > kLeastShare) walls_.push_back(wall);
  }
  find_densities();
  return walls_;
}

bool WallFinder::has_room_at(const Vec3& point, std::uint32_t liquid) {
  constexpr double kLeastClearance = 0.35;  // in spacings; chosen a little under the half at which liquid rests
  look_around({point, point});
  find_near(point, liquid);
  return near_.empty() || near_[0].distance >= kLeastClearance;
}

bool WallFinder::hides(const Vec3& point, const Vec3& other) const {
  // A convex piece lies wholly behind the plane through its nearest point.
  return std::ranges::any_of(near_, [&](const Wall& wall) {
    return dot(wall.normal, point - other) >= wall.distance * spacing_ &&
           entry_into(piece_of(wall), piece_of(wall), point, other, 1e-4 * spacing_);
  });
}

}  // namespace kiln::liquid
