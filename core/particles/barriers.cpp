#include "core/particles/barriers.h"

#include "core/collision/closest.h"
#include "core/particles/carrying.h"

namespace kiln {
namespace {

// Holds the bounded pieces throughout the step. A turn swings them out from the chord by less than the margin.
Aabb swept_bounds(const Obstacle& obstacle) {
  const Aabb& own = obstacle.collider->tree.nodes()[0].box;
  const auto at = [&](const Pose& pose) { return transformed(own, to_matrix(pose.rotation), pose.position); };
  const double half_turn_sine = length((obstacle.to.rotation * conjugate(obstacle.from.rotation)).vector());
  return grown(merged(at(obstacle.from), at(obstacle.to)), 2 * half_turn_sine * obstacle.collider->radius);
}

bool is_known(std::span<const Barrier> known, std::uint32_t obstacle, std::uint32_t piece) {
  return std::ranges::any_of(known, [&](const Barrier& one) { return one.obstacle == obstacle && one.piece == piece; });
}

// Gives a barrier, whose normal and anchor are set, the velocity of its surface.
void add_motion(const Obstacle& obstacle, double dt, Barrier& barrier) {
  if (obstacle.moves)
    barrier.velocity = ride(obstacle, barrier.anchor, dt).velocity + reject(obstacle.surface_velocity, barrier.normal);
}

}  // namespace

// Finds the first touch of one path with bounded pieces, one body after another.
class ParticleBarriers::Search {
 public:
  Search(const ParticlePath& path, std::span<const Barrier> known, double dt) : path_(path), known_(known), dt_(dt) {}

  void visit(const Obstacle& obstacle, std::uint32_t index) {
    const Collider& collider = *obstacle.collider;
    const Vec3 from = to_local(pose_during(obstacle, path_.begun), path_.from), to = to_local(obstacle.to, path_.to);
    const Aabb box = box_around(from, to, path_.radius);
    collider.tree.query([&](const Aabb& other) { return overlaps(other, box); },
                        [&](std::uint32_t piece) {
                          if (is_known(known_, index, piece)) return;
                          const Touch touch = piece < collider.convexes.size()
                                                  ? touch_convex(collider.convexes[piece], from, to - from)
                                                  : touch_triangle(collider, piece, from, to - from);
                          if (touch.share > 1 || !touch.is_before(first_)) return;
                          const Barrier barrier = barrier_at(obstacle, index, piece, touch, from, to - from);
                          if (barrier.height_of(path_.to) < path_.radius - path_.tolerance / 2)
                            first_ = touch, barrier_ = barrier;
                        });
  }

  const std::optional<Barrier>& barrier() const { return barrier_; }

 private:
  struct Touch {
    double share = kInfinity;  // of the path
    Clearance clearance;

    bool is_before(const Touch& other) const {
      return share != other.share ? share < other.share : clearance.distance < other.clearance.distance;
    }
  };

  // The gap along the present normal is never more than the distance, so it is safe to go on until that closes. A
  // search that runs out of steps ends short of the piece, where its plane still separates the two.
  template <class ClearanceAt, class Approach>
  Touch advance(Touch touch, const ClearanceAt& clearance_at, const Approach& approach_along) const {
    constexpr int kMostSteps = 32;
    for (int step = 0; step < kMostSteps; ++step) {
      const double gap = touch.clearance.distance - (path_.radius - path_.tolerance);
      if (gap <= path_.tolerance / 4) break;
      const double approach = approach_along(touch.clearance.normal);
      if (gap > approach * (std::min(1.0, first_.share) - touch.share)) return {};
      touch.share += gap / approach;
      touch.clearance = clearance_at(touch.share);
    }
    return touch;
  }

  Touch touch_convex(const Convex& piece, const Vec3& from, const Vec3& move) const {
    const auto clearance_at = [&](double share) { return clearance_of(piece, from + move * share); };
    const Touch start{0, clearance_at(0)};
    if (start.clearance.distance < -path_.tolerance) return {};
    return advance(start, clearance_at, [&](const Vec3& normal) { return -dot(move, normal); });
  }

  Touch touch_triangle(const Collider& collider, std::uint32_t piece, const Vec3& from, const Vec3& move) const {
    const ColliderSurface& surface = collider.surface;
    const std::uint32_t triangle = piece - collider.convexes.size();
    const Mat3 before = corners_after(surface, triangle, path_.begun * dt_);
    const Mat3 change = corners_after(surface, triangle, dt_) - before;
    if (surface.solid[triangle] && surface.vertex_velocities.empty() &&
        dot(from - before.x, triangle_normal({.axes = before})) < -path_.tolerance)
      return {};
    const auto clearance_at = [&](double share) {
      const Vec3 point = from + move * share;
      const Convex seen{ConvexKind::kTriangle, -point, before + change * share};
      const Vec3 away = -closest_on_core(seen, {});
      const double distance = length(away);
      return Clearance{distance, distance > path_.tolerance ? away / distance : triangle_normal(seen)};
    };
    return advance({0, clearance_at(0)}, clearance_at, [&](const Vec3& normal) {
      return max_component(transposed_times(change, normal)) - dot(move, normal);
    });
  }

  Barrier barrier_at(const Obstacle& obstacle, std::uint32_t index, std::uint32_t piece, const Touch& touch,
                     const Vec3& from, const Vec3& move) const {
    const Collider& collider = *obstacle.collider;
    Vec3 normal = touch.clearance.normal;
    Vec3 foot = from + move * touch.share - normal * touch.clearance.distance;
    Barrier barrier{.first_height = dot(from - foot, normal), .obstacle = index, .piece = piece};
    barrier.anchor.coordinates = foot + normal * path_.radius;
    if (piece >= collider.convexes.size() && !collider.surface.vertex_velocities.empty()) {
      // The plane deforms with the triangle, so it keeps to the face, edge or corner that was touched.
      const std::uint32_t triangle = piece - collider.convexes.size();
      const Mat3 first = corners_after(collider.surface, triangle, path_.begun * dt_);
      const Mat3 last = corners_after(collider.surface, triangle, dt_), then = first + (last - first) * touch.share;
      const Mat3 axes = anchor_axes(then);
      const Vec3 slopes = transposed_times(axes, normal);
      const auto normal_on = [&](const Mat3& corners) {
        return normalized(transposed_times(inverse(anchor_axes(corners)), slopes));
      };
      const auto farthest = [](const Mat3& corners, const Vec3& direction) {
        return corners.column(largest_axis(transposed_times(corners, direction)));
      };
      barrier.anchor = {inverse(axes) * (barrier.anchor.coordinates - then.x), triangle};
      const Vec3 first_normal = normal_on(first);
      barrier.first_height = dot(from - farthest(first, first_normal), first_normal);
      normal = normal_on(last), foot = farthest(last, normal);
    }
    barrier.normal = rotate(obstacle.to.rotation, normal);
    barrier.level = dot(barrier.normal, to_parent(obstacle.to, foot));
    return barrier;
  }

  const ParticlePath& path_;
  std::span<const Barrier> known_;
  double dt_;
  Touch first_;
  std::optional<Barrier> barrier_;
};

ParticleBarriers::ParticleBarriers(std::vector<Obstacle> obstacles, double dt)
    : obstacles_(std::move(obstacles)), dt_(dt) {
  std::vector<Aabb> boxes;
  for (std::uint32_t index = 0; index < obstacles_.size(); ++index) {
    const Obstacle& obstacle = obstacles_[index];
    std::uint32_t piece = obstacle.collider->bounded_pieces();
    if (piece > 0) bounded_.push_back(index), boxes.push_back(swept_bounds(obstacle));
    for (const Convex& plane : obstacle.collider->planes) {
      const Vec3 normal = rotate(obstacle.to.rotation, plane.axes.y);
      grounds_.push_back(
          {normal, dot(normal, to_parent(obstacle.to, plane.origin)), index, piece++, to_matrix(obstacle.to.rotation)});
    }
  }
  tree_.build(boxes);
}

Barrier ParticleBarriers::barrier_of(const Ground& ground, const ParticlePath& path) const {
  const Obstacle& obstacle = obstacles_[ground.obstacle];
  // The start of the path, carried to where the plane ends up.
  const Vec3 from =
      obstacle.moves ? to_parent(obstacle.to, to_local(pose_during(obstacle, path.begun), path.from)) : path.from;
  const double height = dot(ground.normal, from) - ground.level;
  const double before = height - path.radius, after = dot(ground.normal, path.to) - ground.level - path.radius;
  const Vec3 touch =
      before > path.tolerance ? from + (path.to - from) * (before / (before - after)) : from - ground.normal * before;
  const ParticleAnchor anchor{transposed_times(ground.axes, touch - obstacle.to.position)};
  return {ground.normal, ground.level, height, {}, ground.obstacle, ground.piece, anchor};
}

std::optional<Barrier> ParticleBarriers::first(const ParticlePath& path, std::span<const Barrier> known) const {
  std::optional<Barrier> found;
  const auto share_of = [&](const Barrier& barrier) {
    const double above = std::max(0.0, barrier.first_height - path.radius);
    return above / (above + path.radius - barrier.height_of(path.to));
  };
  if (!bounded_.empty()) {
    Search search(path, known, dt_);
    const Aabb box = box_around(path.from, path.to, path.radius);
    tree_.query([&](const Aabb& other) { return overlaps(other, box); },
                [&](std::uint32_t item) { search.visit(obstacles_[bounded_[item]], bounded_[item]); });
    found = search.barrier();
  }
  for (const Ground& ground : grounds_) {
    if (!ground.is_reached_by(path) || is_known(known, ground.obstacle, ground.piece)) continue;
    const Barrier barrier = barrier_of(ground, path);
    if (!found || share_of(barrier) < share_of(*found)) found = barrier;
  }
  if (found) add_motion(obstacles_[found->obstacle], dt_, *found);
  return found;
}

Vec3 ParticleBarriers::freed_start(const ParticlePath& path, BodyId exempt) const {
  Vec3 point = path.from;
  const auto leave = [&](const Obstacle& obstacle) {
    if (obstacle.mass > 0 || obstacle.body == exempt) return;
    const Collider& collider = *obstacle.collider;
    const Pose pose = pose_during(obstacle, path.begun);
    const Vec3 first = to_local(pose, point);
    Vec3 local = first;
    const auto leave_piece = [&](const Convex& piece) {
      const auto [distance, normal] = clearance_of(piece, local);
      if (distance < path.radius - path.tolerance) local += normal * (path.radius - distance);
    };
    collider.tree.query([&](const Aabb& box) { return contains(box, first); },
                        [&](std::uint32_t piece) {
                          if (piece < collider.convexes.size()) leave_piece(collider.convexes[piece]);
                        });
    for (const Convex& plane : collider.planes) leave_piece(plane);
    if (local != first) point = to_parent(pose, local);
  };
  tree_.query([&](const Aabb& box) { return contains(box, path.from); },
              [&](std::uint32_t item) { leave(obstacles_[bounded_[item]]); });
  for (const Ground& ground : grounds_) leave(obstacles_[ground.obstacle]);
  return point;
}

}  // namespace kiln
