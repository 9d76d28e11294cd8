#include "core/particles/rebound.h"

#include "core/particles/half_spaces.h"

namespace kiln {
namespace {

constexpr std::size_t kMostBarriers = 32;  // of one particle in one step
constexpr int kMostReboundPasses = 4;

// The share of its radius to which a jammed particle can be flattened.
constexpr double kFlattened = 1.0 / 16;

class Rebounder {
 public:
  Rebounder(const ParticleBarriers& barriers, const ReboundRules& rules, const ParticlePath& path, Particle& particle,
            ParticleFlight& flight)
      : barriers_(barriers),
        rules_(rules),
        path_(path),
        particle_(particle),
        flight_(flight),
        free_(flight),
        span_(rules.dt * (1 - path.begun)),
        gained_(flight.velocity - particle.velocity),
        last_support_(std::exchange(particle.support, kNone)) {}

  BodyId run(const Barrier& first) {
    for (std::optional<Barrier> next = first; next; next = barriers_.first(path_, {met_.begin(), met_.end()})) {
      if (met_.full()) {
        stay(*next);
        break;
      }
      meet(*next);
      path_.to = flight_.position;
    }
    if (standing_.size() > 1 && !rules_.mirrors_position)
      flight_.velocity = allowed_velocity().value_or((flight_.position - path_.from) / span_);
    return crusher_;
  }

 private:
  const Obstacle& obstacle_of(const Barrier& barrier) const { return barriers_.obstacles()[barrier.obstacle]; }
  double slack() const { return path_.tolerance / 2; }

  bool began_on(const Barrier& barrier) const { return barrier.first_height <= path_.radius + path_.tolerance; }
  bool ends_on(const Barrier& barrier) const {
    return barrier.height_of(flight_.position) <= path_.radius + path_.tolerance;
  }

  void meet(const Barrier& barrier) {
    met_.push_back(barrier);
    standing_.push_back(&met_[met_.size() - 1]);
    answer(barrier);
    if (met_.size() == 1) return;
    if (is_in_crease()) slide_in_crease();
    bool is_clear = false;
    for (int pass = 0; pass < kMostReboundPasses && !is_clear; ++pass) {
      is_clear = true;
      for (const Barrier* other : standing_) {
        if (other->height_of(flight_.position) < path_.radius - slack()) answer(*other), is_clear = false;
      }
    }
    while (!is_clear && !find_room(false) && !find_room(true)) is_clear = !give_way();
  }

  void answer(const Barrier& barrier) {
    const double depth = path_.radius - barrier.height_of(flight_.position);
    const double closing = dot(barrier.velocity - flight_.velocity, barrier.normal);
    // Overlap at the start is cleared without any speed being gained from it.
    const double overlap = std::clamp(path_.radius - barrier.first_height, 0.0, depth);
    flight_.position += barrier.normal * depth;
    if (rules_.mirrors_position) {
      flight_.position += barrier.normal * (depth - overlap);
      if (rules_.mirrors_velocity) flight_.velocity += barrier.normal * (2 * closing);
    } else if (closing > 0) {
      strike(barrier, depth - overlap, closing);
    }
  }

  // The flight would have ended `depth` behind the barrier, and `closing` on it. Under a steady acceleration that tells
  // when it arrived and how fast, so a bounce has the same height at any step rate.
  void strike(const Barrier& barrier, double depth, double closing) {
    const Vec3& normal = barrier.normal;
    const Surface& surface = rules_.surfaces[barrier.obstacle];
    const BodyId body = obstacle_of(barrier).body;
    double impulse = closing, since = std::min(span_, depth / closing);
    bool bounces = false;
    if (surface.restitution > 0 && !(began_on(barrier) && body == last_support_)) {
      const double pressing = -dot(gained_, normal) / span_;
      const double arriving = std::sqrt(std::max(0.0, square(closing) - 2 * pressing * depth));
      const double leaving = surface.restitution * arriving;
      bounces = square(leaving) > length_squared(gained_);  // or else it would be back within a step or two
      if (bounces) {
        impulse = arriving + leaving, since = std::min(span_, 2 * depth / (closing + arriving));
        flight_.position += normal * ((leaving - pressing * since / 2) * since);
      }
    }
    flight_.velocity += normal * impulse;
    has_bounced_ = has_bounced_ || bounces;
    if (!bounces) particle_.support = body;
    rub(barrier, reject(flight_.velocity - barrier.velocity, normal), impulse, since, !bounces && began_on(barrier));
  }

  // Coulomb's friction, for a normal impulse that acted `since` seconds before the end of the step.
  void rub(const Barrier& barrier, const Vec3& slip, double impulse, double since, bool is_lying) {
    const Surface& surface = rules_.surfaces[barrier.obstacle];
    const bool grips = length_squared(slip) < square(surface.static_friction * impulse);
    if (grips && is_lying) return hold(barrier);
    const double speed = length(slip);
    const Vec3 lost = grips || speed == 0 ? slip : slip * std::min(1.0, surface.friction * impulse / speed);
    flight_.velocity -= lost;
    flight_.position -= lost * since;
  }

  bool is_in_crease() const {
    const Barrier& first = *standing_[0];
    const auto moves_with_first = [&](const Barrier* other) {
      return other->obstacle == first.obstacle || other->velocity == first.velocity;
    };
    return !has_bounced_ && !rules_.mirrors_position && std::ranges::all_of(standing_, moves_with_first);
  }

  // Faces that move as one act all at once. Taken in turn, they would hand a particle back and forth for ever.
  void slide_in_crease() {
    const ParticleFlight in_turn = std::exchange(flight_, free_);
    const std::optional<Vec3> velocity = find_room(false) ? allowed_velocity() : std::nullopt;
    if (!velocity) {
      flight_ = in_turn;
      return;
    }
    const Vec3 push = *velocity - std::exchange(flight_.velocity, *velocity);
    const Barrier* bearer = nullptr;
    double most = 0;
    bool is_lying = true;
    for (const Barrier* barrier : standing_) {
      if (!ends_on(*barrier)) continue;
      is_lying = is_lying && began_on(*barrier);
      if (const double part = dot(push, barrier->normal); part > most) most = part, bearer = barrier;
    }
    if (bearer == nullptr) return;
    // The faces' impulses add up to this, if they are equally steep.
    const double impulse = length_squared(push) / most;
    rub(*bearer, reject(*velocity - bearer->velocity, normalized(push)), impulse, span_ / 2, is_lying);
  }

  // Sets the particle where the surface has carried it, so that rounding cannot make it creep.
  void hold(const Barrier& barrier) {
    flight_ = {path_.from + barrier.velocity * span_, barrier.velocity};
    const double gap = barrier.height_of(flight_.position) - path_.radius;
    if (std::abs(gap) > slack()) flight_.position -= barrier.normal * gap;
  }

  double fastest_barrier() const {
    double squared = 0;
    for (const Barrier* barrier : standing_) squared = std::max(squared, length_squared(barrier->velocity));
    return std::sqrt(squared);
  }

  bool find_room(bool flattened) {
    InlineVector<HalfSpace, kMostBarriers> spaces;
    for (const Barrier* barrier : standing_) {
      const double least = std::max(4 * path_.tolerance, std::min(barrier->first_height, kFlattened * path_.radius));
      spaces.push_back({barrier->normal, barrier->level + (flattened ? least : path_.radius)});
    }
    const std::optional<Vec3> place = nearest_within({spaces.begin(), spaces.end()}, flight_.position, slack());
    const double reach =
        length(flight_.position - path_.from) + path_.radius + kMostWedgeGain * fastest_barrier() * span_;
    if (!place || length(*place - flight_.position) > reach) return false;
    flight_.position = *place;
    return true;
  }

  // Lets one moving body pass over the particle, a dynamic one for choice, so that none is driven through the floor.
  bool give_way() {
    const auto rank = [&](const Barrier* barrier) {
      const Obstacle& obstacle = obstacle_of(*barrier);
      return std::tuple(obstacle.moves, obstacle.mass > 0, length_squared(barrier->velocity));
    };
    const auto last = std::ranges::max_element(standing_, {}, rank);
    const Barrier& barrier = **last;
    if (!obstacle_of(barrier).moves || standing_.size() == 1) {
      flight_ = {path_.from};
      return false;
    }
    crusher_ = obstacle_of(barrier).body;
    std::rotate(last, last + 1, standing_.end());
    standing_.pop_back();
    flight_ = {path_.from + standing_[0]->velocity * span_, standing_[0]->velocity};
    return true;
  }

  // Among too many faces to sort out, the particle goes no further.
  void stay(const Barrier& barrier) {
    const Obstacle& obstacle = obstacle_of(barrier);
    const Vec3 velocity = barrier.velocity - reject(obstacle.surface_velocity, barrier.normal);
    flight_ = {path_.from + velocity * span_, velocity};
    crusher_ = obstacle.body;
  }

  // The nearest to the flight's that closes on no barrier which it ends on.
  std::optional<Vec3> allowed_velocity() const {
    InlineVector<HalfSpace, kMostBarriers> spaces;
    for (const Barrier* barrier : standing_) {
      if (ends_on(*barrier)) spaces.push_back({barrier->normal, dot(barrier->normal, barrier->velocity)});
    }
    const Vec3& velocity = flight_.velocity;
    const std::optional<Vec3> allowed = nearest_within({spaces.begin(), spaces.end()}, velocity, slack() / rules_.dt);
    const double reach = length(velocity) + kMostWedgeGain * fastest_barrier();
    return allowed && length(*allowed - velocity) <= reach ? allowed : std::nullopt;
  }

  const ParticleBarriers& barriers_;
  const ReboundRules& rules_;
  ParticlePath path_;
  Particle& particle_;
  ParticleFlight& flight_;
  ParticleFlight free_;
  double span_;  // s
  Vec3 gained_;  // the velocity that the free flight added
  bool has_bounced_ = false;
  BodyId last_support_, crusher_ = kNone;
  InlineVector<Barrier, kMostBarriers> met_;
  InlineVector<const Barrier*, kMostBarriers> standing_;  // those that have not given way
};

}  // namespace

BodyId rebound(const ParticleBarriers& barriers, const ReboundRules& rules, const ParticlePath& path,
               const Barrier& first, Particle& particle, ParticleFlight& flight) {
  return Rebounder(barriers, rules, path, particle, flight).run(first);
}

}  // namespace kiln
