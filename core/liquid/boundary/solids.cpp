#include "core/liquid/boundary/solids.h"

#include <set>

namespace kiln::liquid {
namespace {

Twist move_between(const Pose& from, const Pose& to) {
  if (from.rotation == to.rotation) return {to.position - from.position, {}};
  return {to.position - from.position, to_rotation_vector(to.rotation * conjugate(from.rotation))};
}

Pose moved_by(const Pose& pose, const Twist& move) {
  return {pose.position + move.linear,
          move.angular == Vec3{} ? pose.rotation : normalized(from_rotation_vector(move.angular) * pose.rotation)};
}

}  // namespace

Solids::Solids(const SceneDescription& scene, Finder finder, double dt, BodyMemories last_seen)
    : scene_(&scene), finder_(std::move(finder)), dt_(dt), last_seen_(std::move(last_seen)) {}

void Solids::cover(const Aabb& box) {
  covered_ = box;
  if (contains(searched_, box)) return;
  searched_ = grown(box, 0.05 * max_component(box.size()));
  std::set<BodyId> known;
  for (const Solid& solid : solids_) known.insert(solid.obstacle.body);
  for (const Obstacle& obstacle : finder_(searched_)) {
    if (!known.contains(obstacle.body)) add(obstacle);
  }
  index_bounds();
}

void Solids::add(const Obstacle& obstacle) {
  Solid solid{.obstacle = obstacle, .path_velocity = move_between(obstacle.from, obstacle.to) * (1 / dt_)};
  const Party party = party_of(*scene_, obstacle.body);
  for (const LiquidDescription& liquid : scene_->liquids->liquids) solid.meets.push_back(groups_meet(liquid, party));
  if (std::ranges::count(solid.meets, true) == 0) return;
  solid.friction = scene_->materials[party.material].surface.friction;
  if (solid.is_dynamic()) {
    if (const auto seen = last_seen_.find(obstacle.body); seen != last_seen_.end()) recall(solid, seen->second);
    const Mat3 axes = to_matrix(obstacle.to.rotation);
    solid.inverse_inertia = turned_tensor(diagonal(over(splat(1), obstacle.moments)), axes);
  }
  for (const Vec3& velocity : obstacle.collider->surface.vertex_velocities)
    solid.vertex_speed = std::max(solid.vertex_speed, length(velocity));
  solid.velocity = velocity_of(solid);
  place(solid, Moment::kStart);
  place(solid, Moment::kEnd);
  const auto index = static_cast<std::uint32_t>(solids_.size());
  if (obstacle.collider->bounded_pieces() > 0) bounded_.push_back(index);
  if (!obstacle.collider->planes.empty()) unbounded_.push_back(index);
  solids_.push_back(std::move(solid));
}

// The instability dies away if the square of the mass scale is above the added mass.
void Solids::recall(Solid& solid, const BodyMemory& seen) const {
  // Chosen as a trade between stability and lag: a margin on that bound, the part of the scale that is left after a
  // step, and the least unexplained acceleration, as a fraction, that shows a body to be held.
  constexpr double kMargin = 3, kFading = 0.9, kLeastHold = 0.02;
  const Obstacle& obstacle = solid.obstacle;
  const Vec3& gravity = scene_->gravity;
  solid.memory = seen;
  solid.lag = move_between(obstacle.from, seen.pose);
  const Vec3 hold = (solid.path_velocity.linear - seen.coasting) / dt_ - gravity - obstacle.assumed.linear;
  const bool is_held =
      length(hold) > kLeastHold * (length(gravity) + length(obstacle.assumed.linear) + length(seen.coasting));
  solid.memory.mass_scale =
      std::max({1.0, kFading * seen.mass_scale, is_held ? kMargin * std::sqrt(seen.added_mass) : 0});
}

Twist Solids::velocity_of(const Solid& solid) const {
  return solid.path_velocity + solid.gained - solid.obstacle.assumed * end_;
}

Pose Solids::pose_of(const Solid& solid, double time) const {
  return moved_by(moved_by(solid.obstacle.from, solid.path_velocity * time),
                  solid.deviation + solid.lag * (1 - time / dt_));
}

void Solids::place(Solid& solid, Moment moment) const {
  const Pose pose = pose_of(solid, time_of(moment));
  solid.positions[static_cast<int>(moment)] = pose.position;
  solid.axes[static_cast<int>(moment)] = to_matrix(pose.rotation);
}

void Solids::index_bounds() {
  std::vector<Aabb> boxes(bounded_.size());
  std::ranges::transform(bounded_, boxes.begin(), [&](std::uint32_t index) {
    const Solid& solid = solids_[index];
    return transformed(solid.obstacle.collider->tree.nodes()[0].box, solid.axes[0], solid.positions[0]);
  });
  tree_.build(boxes);
}

double Solids::surface_speed(const Solid& solid, const Twist& velocity) const {
  const Collider& collider = *solid.obstacle.collider;
  const double farthest = length(abs(covered_.centre() - solid.positions[0]) + covered_.size() / 2);
  const double radius = collider.planes.empty() ? std::min(collider.radius, farthest) : farthest;
  return length(velocity.linear) + length(velocity.angular) * radius + solid.vertex_speed;
}

double Solids::top_speed() const {
  double speed = 0;
  for (const Solid& solid : solids_) speed = std::max(speed, surface_speed(solid, solid.velocity));
  return speed;
}

double Solids::farthest_move() const {
  double speed = 0;
  for (const Solid& solid : solids_)
    speed = std::max(speed, surface_speed(solid, solid.velocity - solid.lag * (1 / dt_)));
  return speed * (end_ - start_);
}

// An interval that ends within the step has the path's own velocity. In a longer one, a steady acceleration goes on.
void Solids::expect_kick(double interval) {
  interval_ = interval;
  const double beyond = start_ + interval > dt_ ? start_ + (interval - dt_) / 2 : 0;
  for (Solid& solid : solids_) solid.velocity = velocity_of(solid) + solid.obstacle.curving * beyond;
}

Twist Solids::lapse_of(std::size_t solid) const {
  const BodyMemory& memory = solids_[solid].memory;
  const double share = 1 / mass_scale_of(solid);
  return memory.owed * share + (memory.push * (1 - share) - solids_[solid].obstacle.assumed) * interval_;
}

void Solids::owe(BodyId body, const Twist& velocity) {
  for (Solid& solid : solids_) {
    if (solid.obstacle.body == body) solid.memory.owed = solid.memory.owed + velocity;
  }
}

// A body's contacts answer once in a step, however many kicks that has.
double Solids::mass_scale_of(std::size_t solid) const {
  return 1 + (solids_[solid].memory.mass_scale - 1) * std::max(1.0, dt_ / interval_);
}

void Solids::take_kick(std::size_t solid, const Twist& impulse, double added_mass) {
  BodyMemory& memory = solids_[solid].memory;
  const Twist wanted = (memory.owed + solids_[solid].response_to(impulse)) * (1 / interval_);
  memory.push = memory.push + (wanted - memory.push) * (1 / mass_scale_of(solid));
  memory.owed = memory.push * interval_;
  memory.added_mass = added_mass;
}

void Solids::aim(double length) {
  end_ = start_ + length;
  for (Solid& solid : solids_) {
    solid.gained = solid.gained + solid.memory.push * length;
    solid.memory.owed = solid.memory.owed - solid.memory.push * length;
    solid.velocity = velocity_of(solid);
    solid.deviation = solid.deviation + (solid.velocity - solid.path_velocity) * length;
    place(solid, Moment::kEnd);
  }
}

void Solids::arrive() {
  start_ = end_;
  for (Solid& solid : solids_) {
    solid.positions[0] = solid.positions[1];
    solid.axes[0] = solid.axes[1];
  }
  index_bounds();
}

void Solids::take_impact(std::size_t solid, const Twist& impulse) {
  Solid& own = solids_[solid];
  const Twist whole = own.response_to(impulse), now = whole * (1 / own.memory.mass_scale);
  own.gained = own.gained + now;
  own.velocity = own.velocity + now;
  own.memory.owed = own.memory.owed + (whole - now);
}

std::vector<std::uint32_t> Solids::near(const Aabb& box) const {
  std::vector<std::uint32_t> found = unbounded_;
  tree_.query([&](const Aabb& other) { return overlaps(box, other); },
              [&](std::uint32_t item) { found.push_back(bounded_[item]); });
  return found;
}

void Solids::find_pieces(const Aabb& box, std::vector<Piece>& pieces) const {
  pieces.clear();
  const auto add_bounded = [&](std::uint32_t item) {
    const Solid& solid = solids_[bounded_[item]];
    const Mat3 back = transposed(solid.axes[0]);
    const Aabb local = transformed(box, back, -(back * solid.positions[0]));
    solid.obstacle.collider->tree.query(
        [&](const Aabb& other) { return overlaps(local, other); },
        [&](std::uint32_t index) { pieces.push_back(piece_at(Moment::kStart, bounded_[item], index)); });
  };
  tree_.query([&](const Aabb& other) { return overlaps(box, other); }, add_bounded);
  for (const std::uint32_t index : unbounded_) {
    const Solid& solid = solids_[index];
    const Collider& collider = *solid.obstacle.collider;
    for (std::uint32_t p = 0; p < collider.planes.size(); ++p) {
      const Vec3 normal = solid.axes[0] * collider.planes[p].axes.y;
      const double height =
          dot(normal, box.centre() - solid.positions[0]) - dot(collider.planes[p].axes.y, collider.planes[p].origin);
      if (height <= dot(abs(normal), box.size()) / 2)
        pieces.push_back(piece_at(Moment::kStart, index, collider.bounded_pieces() + p));
    }
  }
}

Piece Solids::piece_at(Moment moment, std::uint32_t solid, std::uint32_t index) const {
  const Collider& collider = *solids_[solid].obstacle.collider;
  Piece piece{.solid = solid, .index = index};
  Convex& shape = piece.shape;
  if (index < collider.convexes.size()) {
    shape = collider.convexes[index];
  } else if (index >= collider.bounded_pieces()) {
    shape = collider.planes[index - collider.bounded_pieces()];
  } else {
    const ColliderSurface& surface = collider.surface;
    const std::size_t triangle = index - collider.convexes.size();
    shape.kind = ConvexKind::kTriangle;
    piece.two_sided = !surface.solid[triangle];
    shape.axes = corners_after(surface, triangle, time_of(moment));
  }
  const Mat3& axes = solids_[solid].axes[static_cast<int>(moment)];
  shape.origin = solids_[solid].positions[static_cast<int>(moment)] + axes * shape.origin;
  shape.axes = axes * shape.axes;
  return piece;
}

Vec3 Solids::velocity_at(const Piece& piece, const Vec3& point, const Vec3& normal) const {
  const Solid& solid = solids_[piece.solid];
  Vec3 velocity = solid.velocity.at(point - solid.positions[0]) + reject(solid.obstacle.surface_velocity, normal);
  if (solid.vertex_speed == 0 || !piece.is_triangle()) return velocity;
  const Collider& collider = *solid.obstacle.collider;
  const Triangle& corners = corners_of(piece);
  const Vec3 shares = corner_shares(piece.shape, point);
  for (int k = 0; k < 3; ++k) velocity += solid.axes[0] * collider.surface.vertex_velocities[corners[k]] * shares[k];
  return velocity;
}

const Triangle& Solids::corners_of(const Piece& triangle) const {
  const Collider& collider = *solids_[triangle.solid].obstacle.collider;
  return collider.surface.triangles[triangle.index - collider.convexes.size()];
}

std::vector<Reaction> Solids::reactions() const {
  std::vector<Reaction> reactions;
  for (const Solid& solid : solids_) {
    if (solid.gained != Twist{}) reactions.push_back({solid.obstacle.body, solid.gained * (1 / dt_)});
  }
  return reactions;
}

BodyMemories Solids::seen() const {
  BodyMemories seen;
  for (const Solid& solid : solids_) {
    if (!solid.is_dynamic()) continue;
    BodyMemory& memory = seen[solid.obstacle.body] = solid.memory;
    memory.pose = pose_of(solid, end_);
    memory.coasting = velocity_of(solid).linear;
  }
  return seen;
}

}  // namespace kiln::liquid
