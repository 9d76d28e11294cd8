#include "core/air/walls.h"

#include "core/geometry/ray.h"

namespace kiln::air {
namespace {

// Distances are found at the centres of the tile's cells, and of those just around it.
constexpr int kWide = kTileWidth + 2;

// In cells: the grid rounds so much off a sharp edge, so a piece that has edges is grown by it. Air would flow through
// them otherwise, and leave its puffs behind.
constexpr double kEdgeLoss = 0.3;

struct CellRange {
  std::array<int, 3> low, high;  // both included
};

class WallFinder {
 public:
  WallFinder(const TileKey& key, double cell_size, const TileWind& wind, double dt)
      : cell_size_(cell_size), dt_(dt), origin_((corner_of(key) + splat(0.5)) * cell_size), wind_(wind) {}

  Aabb bounds() const { return {origin_ - splat(2 * cell_size_), origin_ + splat((kTileWidth + 1) * cell_size_)}; }
  void add(const Obstacle& obstacle, std::uint32_t index);
  std::unique_ptr<TileWalls> finish(std::span<const Obstacle> obstacles, double slow);

 private:
  Vec3 centre_of(int x, int y, int z) const { return origin_ + Vec3{1.0 * x, 1.0 * y, 1.0 * z} * cell_size_; }
  static int wide_index(int x, int y, int z) { return (x + 1) + kWide * ((y + 1) + kWide * (z + 1)); }
  CellRange cells_in(const Aabb& box) const;
  void add_solid(const Convex& piece, const Pose& pose, const CellRange& range, double swelling, std::uint32_t index);
  void add_triangle(const Obstacle& obstacle, std::uint32_t triangle, std::uint32_t index);
  void shut_solids(std::span<const Obstacle> obstacles);
  void open_vents(double slow);
  Vec3 velocity_of(const Obstacle& obstacle, const Vec3& point) const;
  void shut(int axis, const std::array<int, 3>& cell, float open, const Vec3& velocity, std::uint32_t index);

  double cell_size_, dt_;
  Vec3 origin_;  // the centre of the first cell
  const TileWind& wind_;
  bool is_stirred_ = false;       // by an obstacle that moves
  std::vector<float> distances_;  // in cells; empty until a solid is near
  std::vector<std::uint32_t> nearest_;
  std::unique_ptr<TileWalls> walls_;
  std::vector<std::array<Float4, 3>> velocities_;  // of what shuts each face, by its index and axis
};

CellRange WallFinder::cells_in(const Aabb& box) const {
  CellRange range;
  for (int axis = 0; axis < 3; ++axis) {
    range.low[axis] =
        static_cast<int>(std::clamp(std::ceil((box.low[axis] - origin_[axis]) / cell_size_), -1.0, 1.0 * kWide));
    range.high[axis] =
        static_cast<int>(std::clamp(std::floor((box.high[axis] - origin_[axis]) / cell_size_), -2.0, 1.0 * kTileWidth));
  }
  return range;
}

template <class Visit>
void for_range(const CellRange& range, const Visit& visit) {
  for (int z = range.low[2]; z <= range.high[2]; ++z) {
    for (int y = range.low[1]; y <= range.high[1]; ++y) {
      for (int x = range.low[0]; x <= range.high[0]; ++x) visit(x, y, z);
    }
  }
}

Aabb moved_bounds(const Aabb& box, const Pose& pose) {
  const Mat3 axes = to_matrix(pose.rotation);
  const Vec3 centre = to_parent(pose, box.centre()),
             half = Mat3{abs(axes.x), abs(axes.y), abs(axes.z)} * (box.size() / 2);
  return {centre - half, centre + half};
}

void WallFinder::add_solid(const Convex& piece, const Pose& pose, const CellRange& range, double swelling,
                           std::uint32_t index) {
  const Mat3 axes = transposed(to_matrix(pose.rotation));
  const auto distance_at = [&](const Vec3& point) {
    const Vec3 local = axes * (point - pose.position);
    const double distance = piece.kind == ConvexKind::kPlane ? dot(local - piece.origin, piece.axes.y)
                                                             : clearance_of(piece, local).distance;
    return (distance - swelling) / cell_size_;
  };
  if (distance_at(bounds().centre()) > kWide) return;
  if (distances_.empty()) {
    distances_.assign(kWide * kWide * kWide, 2);
    nearest_.resize(distances_.size());
  }
  for_range(range, [&](int x, int y, int z) {
    const auto distance = static_cast<float>(distance_at(centre_of(x, y, z)));
    if (distance >= distances_[wide_index(x, y, z)]) return;
    distances_[wide_index(x, y, z)] = distance;
    nearest_[wide_index(x, y, z)] = index;
  });
}

Vec3 WallFinder::velocity_of(const Obstacle& obstacle, const Vec3& point) const {
  if (!obstacle.moves) return {};
  return (point - to_parent(obstacle.from, to_local(obstacle.to, point))) / dt_;
}

void WallFinder::shut(int axis, const std::array<int, 3>& cell, float open, const Vec3& velocity, std::uint32_t index) {
  if (!walls_) {
    walls_ = std::make_unique<TileWalls>();
    for (auto& faces : walls_->faces.open) faces.fill(1);
    velocities_.resize(TileFaces::kCount);
  }
  const int face = TileFaces::index(axis, cell[0], cell[1], cell[2]);
  if (open >= walls_->faces.open[axis][face]) return;
  walls_->faces.open[axis][face] = open;
  // The wind is that at the face itself, on which both tiles agree.
  std::array<int, 3> before = cell;
  --before[axis];
  const Float4 wind = (wind_.at(cell[0], cell[1], cell[2]) + wind_.at(before[0], before[1], before[2])) / 2;
  walls_->speeds[axis][face] = static_cast<float>(velocity[axis]) - wind[axis];
  walls_->obstacles[axis][face] = index;
  velocities_[face][axis] = to_float4(velocity);
}

// Calls visit(axis, cell) for the faces on the low sides of the cells in the range that are the tile's.
template <class Visit>
void for_faces(CellRange range, const Visit& visit) {
  for (int axis = 0; axis < 3; ++axis) {
    CellRange own = range;
    for (int other = 0; other < 3; ++other) {
      own.low[other] = std::max(own.low[other], 0);
      own.high[other] = std::min(own.high[other], kTileWidth - (other == axis ? 0 : 1));
    }
    for_range(own, [&](int x, int y, int z) { visit(axis, std::array{x, y, z}); });
  }
}

void WallFinder::add_triangle(const Obstacle& obstacle, std::uint32_t triangle, std::uint32_t index) {
  const ColliderSurface& surface = obstacle.collider->surface;
  const Mat3 before = corners_after(surface, triangle, 0), after = corners_after(surface, triangle, dt_);
  const std::array corners{to_parent(obstacle.to, after.x), to_parent(obstacle.to, after.y),
                           to_parent(obstacle.to, after.z)};
  const Vec3 deformation = rotate(obstacle.to.rotation, (after - before) * splat(1 / (3 * dt_)));
  Aabb box = bounds_of(corners);
  box.high += splat(cell_size_);
  for_faces(cells_in(box), [&](int axis, const std::array<int, 3>& cell) {
    // From the centre before the face, which is worked out alike in the tiles on both of its sides.
    const Vec3 step = kIdentity.column(axis) * cell_size_, start = centre_of(cell[0], cell[1], cell[2]) - step;
    const RayHit hit = Ray(start + kAskew * (1e-4 * cell_size_), step).hit(corners);
    if (hit.step != 0 && hit.distance <= 1)
      shut(axis, cell, 0, velocity_of(obstacle, start + step * hit.distance) + deformation, index);
  });
}

void WallFinder::add(const Obstacle& obstacle, std::uint32_t index) {
  const Collider& collider = *obstacle.collider;
  is_stirred_ = is_stirred_ || obstacle.moves;
  for (const Convex& plane : collider.planes) add_solid(plane, obstacle.to, cells_in(bounds()), 0, index);
  // A plate that is thinner than a cell still stops the air, so it is made thick enough to shut faces.
  const bool is_wide = collider.radius > 3 * cell_size_;
  const double thickening = is_wide ? std::max(0.0, cell_size_ - collider.thickness / 2) : 0;
  const double for_edges = is_wide ? std::max(thickening, kEdgeLoss * cell_size_) : 0;
  const Aabb reach = moved_bounds(grown(bounds(), for_edges), inverse(obstacle.to));
  collider.tree.query([&](const Aabb& box) { return overlaps(box, reach); },
                      [&](std::uint32_t piece) {
                        if (piece >= collider.convexes.size())
                          return add_triangle(obstacle, piece - collider.convexes.size(), index);
                        const Convex& convex = collider.convexes[piece];
                        const double swelling = convex.kind > ConvexKind::kCapsule ? for_edges : thickening;
                        const Aabb box =
                            grown(moved_bounds(bounds_of(convex), obstacle.to), swelling + 1.5 * cell_size_);
                        add_solid(convex, obstacle.to, cells_in(box), swelling, index);
                      });
}

void WallFinder::shut_solids(std::span<const Obstacle> obstacles) {
  // A sliver of a face would let the air through at great speed.
  constexpr float kLeastOpen = 0.1F;
  for_faces({{0, 0, 0}, {kTileWidth, kTileWidth, kTileWidth}}, [&](int axis, const std::array<int, 3>& cell) {
    const int high = wide_index(cell[0], cell[1], cell[2]), low = high - (axis == 0   ? 1
                                                                          : axis == 1 ? kWide
                                                                                      : kWide * kWide);
    const float open = 0.5F + (distances_[low] + distances_[high]) / 2;
    if (open >= 1) return;
    const std::uint32_t index = nearest_[distances_[low] < distances_[high] ? low : high];
    const Vec3 middle = centre_of(cell[0], cell[1], cell[2]) - kIdentity.column(axis) * (cell_size_ / 2);
    shut(axis, cell, open < kLeastOpen ? 0 : open, velocity_of(obstacles[index], middle), index);
  });
}

// Air that is squeezed between two walls leaves by cracks that are too fine for the grid. Without them a pocket in a
// heap of rubble would be sealed, and its pressure would have no bound.
void WallFinder::open_vents(double slow) {
  for_cells([&](int cell, int x, int y, int z) {
    struct Wall {
      int axis;
      std::uint32_t obstacle;
      Float4 velocity;
    };
    std::array<Wall, 6> met;
    int count = 0;
    float closing = 0;  // squared
    for (int side = 0; side < 6; ++side) {
      const int axis = side / 2, face = TileFaces::index(axis, x, y, z) + side % 2 * kCellStrides[axis];
      if (walls_->faces.open[axis][face] == 1) continue;
      const Wall wall{axis, walls_->obstacles[axis][face], velocities_[face][axis]};
      for (const Wall& other : std::span(met).first(count)) {
        // One obstacle closes on itself only where it deforms, and not where it turns.
        const Float4 apart = wall.velocity - other.velocity;
        if (other.obstacle != wall.obstacle) closing = std::max(closing, lane_sum(apart * apart));
        if (other.axis == axis) closing = std::max(closing, apart[axis] * apart[axis]);
      }
      met[count++] = wall;
    }
    walls_->faces.vents[cell] = std::min(1.0F, std::sqrt(closing) / static_cast<float>(slow));
  });
}

std::unique_ptr<TileWalls> WallFinder::finish(std::span<const Obstacle> obstacles, double slow) {
  if (!distances_.empty()) shut_solids(obstacles);
  if (walls_ && is_stirred_) open_vents(slow);
  return std::move(walls_);
}

}  // namespace

Aabb bounds_at_end(const Obstacle& obstacle) {
  const std::vector<Bvh::Node>& nodes = obstacle.collider->tree.nodes();
  return nodes.empty() ? Aabb{} : moved_bounds(nodes[0].box, obstacle.to);
}

std::unique_ptr<TileWalls> find_walls(const TileKey& key, double cell_size, const TileWind& wind,
                                      std::span<const Obstacle> obstacles, double dt, double slow) {
  WallFinder finder(key, cell_size, wind, dt);
  const Aabb near = grown(finder.bounds(), cell_size);
  for (std::uint32_t index = 0; index < obstacles.size(); ++index) {
    const Obstacle& obstacle = obstacles[index];
    // The first test is the quicker, and holds for rigid shapes.
    const Collider& collider = *obstacle.collider;
    const bool is_far = collider.surface.vertex_velocities.empty() && collider.radius > 0 &&
                        !contains(grown(near, collider.radius), obstacle.to.position);
    if (!collider.planes.empty() || (!is_far && overlaps(bounds_at_end(obstacle), near))) finder.add(obstacle, index);
  }
  return finder.finish(obstacles, slow);
}

}  // namespace kiln::air
