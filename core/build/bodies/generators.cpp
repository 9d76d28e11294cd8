#include "core/build/bodies/generators.h"

#include <unordered_map>

#include "core/base/random.h"
#include "core/build/values.h"
#include "core/geometry/bvh.h"
#include "core/geometry/shape_extent.h"

namespace kiln {
namespace {

using Ball = Generators::Ball;

struct StackPlan {
  spec::StackPattern pattern = spec::StackPattern::kAligned;
  std::int64_t levels = 0, width = 0, depth = 0;

  bool tapers() const { return pattern == spec::StackPattern::kPyramid; }
  bool alternates() const { return pattern == spec::StackPattern::kBrick; }
  std::int64_t columns(std::int64_t level) const { return width - (tapers() ? level : alternates() ? level % 2 : 0); }
  std::int64_t rows(std::int64_t level) const { return std::max<std::int64_t>(1, depth - (tapers() ? level : 0)); }
};

StackPlan plan_of(const spec::Stack& given) {
  StackPlan plan{.pattern = *given.pattern, .levels = *given.levels, .depth = *given.depth};
  plan.width = given.width.value_or(plan.tapers() ? plan.levels : 1);
  if (plan.tapers() && plan.width < plan.levels)
    given.width.fail("a pyramid must be at least as wide as it has levels");
  if (plan.alternates() && plan.width < 2) given.origin.fail("a brick wall needs a width of at least 2");
  return plan;
}

Vec3 random_within(const Vec3& half_size, RandomStream& random) {
  return times(half_size, {random.between(-1, 1), random.between(-1, 1), random.between(-1, 1)});
}

// Uniform over all rotations: a point in the unit ball of four dimensions has no favoured direction.
Quat random_rotation(RandomStream& random) {
  for (;;) {
    const Vec3 vector = random_within(splat(1), random);
    const Quat q = make_quat(vector, random.between(-1, 1));
    if (dot(q, q) <= 1 && dot(q, q) > 1e-4) return normalized(q);
  }
}

// The pose with this rotation that puts the shape's own point `middle` at `place`.
Pose about(const Vec3& middle, const Vec3& place, const Quat& rotation) {
  return {place - rotate(rotation, middle), rotation};
}

std::vector<Pose> grid(const spec::Grid& given, const Shape& shape, const Pose& pose, std::uint64_t scene_seed) {
  const auto [nx, ny, nz] = *given.count;
  const bool tumble = *given.tumble;
  const Vec3 middle = bounds_of(shape).centre(), jitter = vec3_of(given.jitter, {});
  const Vec3 room = tumble ? splat(2 * reach_from(middle, shape)) : bounds_of(shape, {{}, pose.rotation}).size();
  const Vec3 spacing = vec3_of(given.spacing, room + jitter * 2);
  std::vector<Pose> poses;
  for (std::int64_t i = 0; i < nx * ny * nz; ++i) {
    RandomStream random(*given.seed + scene_seed, i);
    const std::int64_t x = i % nx, y = i / nx % ny, z = i / nx / ny;
    const Pose copy{pose.position + times(spacing, {1.0 * x, 1.0 * y, 1.0 * z}) + random_within(jitter, random),
                    pose.rotation};
    poses.push_back(tumble ? about(middle, to_parent(copy, middle), random_rotation(random)) : copy);
  }
  return poses;
}

// It is laid out along the body's own axes, so the body's rotation turns the whole stack.
std::vector<Pose> stack(const spec::Stack& given, const Shape& shape, const Pose& pose, const Vec3& up,
                        std::uint64_t scene_seed) {
  const StackPlan plan = plan_of(given);
  const Vec3 size = bounds_of(shape).size(), across = abs(cross(kUnitX, up));
  const double jitter = *given.jitter, gap = given.gap.value_or(2 * jitter);
  std::vector<Pose> poses;
  for (std::int64_t level = 0; level < plan.levels; ++level) {
    const std::int64_t columns = plan.columns(level), rows = plan.rows(level);
    for (std::int64_t i = 0; i < columns * rows; ++i) {
      RandomStream random(*given.seed + scene_seed, poses.size());
      const std::int64_t column = i % columns, row = i / columns;
      const Vec3 cell = kUnitX * (column - (columns - 1) / 2.0) + across * (row - (rows - 1) / 2.0);
      const Vec3 offset =
          times(cell, size + splat(gap)) + times(up * level, size) + random_within((kUnitX + across) * jitter, random);
      poses.push_back({to_parent(pose, offset), pose.rotation});
    }
  }
  return poses;
}

// Finds room among balls of any size that were there before, and new ones of one size.
class Room {
 public:
  Room(std::span<const Ball> earlier, double radius) : earlier_(earlier), radius_(radius) {
    std::vector<Aabb> boxes;
    for (const Ball& ball : earlier) boxes.push_back(grown({ball.centre, ball.centre}, ball.radius + radius));
    tree_.build(boxes);
  }

  bool try_taking(const Vec3& centre) {
    for (int i = 0; i < 27; ++i) {
      const auto [first, last] = cells_.equal_range(cell_key(centre, {i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1}));
      if (std::any_of(first, last, [&](const auto& entry) { return length(entry.second - centre) < 2 * radius_; }))
        return false;
    }
    bool is_free = true;
    tree_.query(
        [&](const Aabb& box) { return is_free && contains(box, centre); },
        [&](std::uint32_t i) { is_free = length(earlier_[i].centre - centre) >= earlier_[i].radius + radius_; });
    if (is_free) cells_.emplace(cell_key(centre, {}), centre);
    return is_free;
  }

 private:
  std::uint64_t cell_key(const Vec3& point, const std::array<int, 3>& step) const {
    std::uint64_t key = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double cell = std::clamp(std::floor(point[axis] / (2 * radius_)), -1e18, 1e18);
      key = scramble(key ^ static_cast<std::uint64_t>(static_cast<std::int64_t>(cell) + step[axis]));
    }
    return key;
  }

  std::span<const Ball> earlier_;
  double radius_;
  Bvh tree_;
  std::unordered_multimap<std::uint64_t, Vec3> cells_;
};

}  // namespace

double copies_asked_by(const spec::Body& given) {
  if (given.grid.given()) {
    const auto [nx, ny, nz] = *given.grid->count;
    return 1.0 * nx * ny * nz;
  }
  if (given.stack.given()) {
    const StackPlan plan = plan_of(*given.stack);
    double count = 0;
    for (std::int64_t level = 0; level < plan.levels; ++level) count += 1.0 * plan.columns(level) * plan.rows(level);
    return count;
  }
  return given.scatter.given() ? *given.scatter->count : 1;
}

// Dart throwing: each copy takes the first random place where its bounding ball is clear.
std::vector<Pose> Generators::scatter(const spec::Scatter& given, const Shape& shape, const Pose& pose) {
  constexpr int kTries = 2000;  // for one copy, after which the region counts as full
  const Aabb region{*given.region->min, *given.region->max};
  if (min_component(region.size()) < 0) given.region.fail("max must not be below min on any axis");
  const Vec3 middle = bounds_of(shape).centre();
  const double reach = reach_from(middle, shape), radius = reach + *given.gap / 2;
  const Vec3 play = max(region.size() * 0.5 - splat(reach), {});
  const std::uint64_t seed = scramble(*given.seed + scene_seed_) + scatters_++;

  Room room(scattered_, radius);
  std::vector<Ball> balls;
  std::vector<Pose> poses;
  while (std::ssize(poses) < *given.count) {
    RandomStream random(seed, poses.size());
    Vec3 place;
    int tries = 0;
    do {
      if (++tries > kTries) {
        given.origin.fail("only " + std::to_string(poses.size()) + " of " + counted(*given.count, "body", "bodies") +
                          " found room; enlarge the region or lower the count");
      }
      place = pose.position + region.centre() + random_within(play, random);
    } while (!room.try_taking(place));
    balls.push_back({place, radius});
    poses.push_back(about(middle, place, *given.tumble ? random_rotation(random) : pose.rotation));
  }
  scattered_.insert(scattered_.end(), balls.begin(), balls.end());
  return poses;
}

std::optional<std::vector<Pose>> Generators::poses_of(const spec::Body& given, const Shape& shape, const Pose& pose) {
  if (!given.grid.given() && !given.stack.given() && !given.scatter.given()) return std::nullopt;
  forbid_together(given.grid, given.stack, given.scatter);
  forbid_together(given.stack, given.scatter);
  if (!is_finite(bounds_of(shape).size())) given.shape.fail("a plane is endless, so it cannot be repeated");
  if (given.grid.given()) return grid(*given.grid, shape, pose, scene_seed_);
  if (given.stack.given()) return stack(*given.stack, shape, pose, up_vector(up_), scene_seed_);
  return scatter(*given.scatter, shape, pose);
}

}  // namespace kiln
