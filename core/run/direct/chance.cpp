#include "core/run/direct/chance.h"

#include <deque>
#include <map>

#include "core/rigid/glue/cluster.h"

namespace kiln {
namespace {

// In seconds. Blows that follow each other within the first are one impact to the eye, if they last no longer than a
// frame.
constexpr double kLull = 0.008, kLongestImpact = 0.04;
constexpr double kAfterImpact = 1e-3;  // of a step: so that the impact has been resolved
constexpr int kStepsBetweenCopies = 16;

// A start, or a run of blows, that may not have ended yet.
struct Blows {
  Nudge blank;
  double first_time = 0;
  Vec3 velocity_before;
  double since = 0;  // the time of that velocity
  bool met_the_movable = false;
  double hardest = -1;  // the impulse from the blank's `other`
};

bool is_with(const State& state, BodyId hero, BodyId other) {
  return other == hero ||
         (other != kNone && state.bodies[hero].cluster && state.bodies[other].cluster == state.bodies[hero].cluster);
}

double energy_of(const Chance& chance, const Twist& velocity) {
  return (length_squared(velocity.linear) + dot(velocity.angular, chance.spread * velocity.angular)) / 2;
}

Twist velocity_at_centre(const Chance& chance, const BodyState& body) {
  return {body.motion.velocity.at(chance.centre), body.motion.velocity.angular};
}

void add_inertia(const Model& model, const BodyState& body, Chance& chance) {
  const BodyId hero = chance.blank.body;
  Pose whole = body.motion.pose;
  const BodyInertia* inertia = &model.inertias[hero];
  if (body.cluster) {
    const Composite& composite = body.cluster->shape->whole();
    whole = whole * inverse(std::ranges::find(composite.pieces, hero, &Composite::Piece::id)->frame);
    inertia = &composite.inertia;
  }
  const Mat3 axes = to_matrix(whole.rotation);
  const Vec3 moments = inertia->moments / inertia->mass;
  chance.centre = whole.position - body.motion.pose.position;
  chance.spread = turned_tensor(diagonal(moments), axes);
  chance.radius = std::sqrt(max_component(moments));
}

// `before` is at the start of the step that holds the last blow.
std::optional<Chance> chance_in(const Model& model, const Blows& blows, State before) {
  Rehearsal after(model, before, {});
  after.step();
  const BodyState& body = after.state().bodies[blows.blank.body];
  if (body.role != Role::kAwake || (body.cluster && !body.cluster->shape->anchors().empty())) return std::nullopt;
  Chance chance{std::move(before), blows.blank};
  add_inertia(model, body, chance);
  chance.velocity = velocity_at_centre(chance, body);
  chance.speed = std::sqrt(2 * energy_of(chance, chance.velocity));
  const double natural = model.natural_speed(2 * chance.radius), now = after.state().time;
  if (blows.blank.is_start) {
    if (body.support == Twist{}) chance.speed = std::max(chance.speed, natural);  // it is dropped
    chance.most_gain = kInfinity;
  } else {
    const Vec3 blow = body.motion.velocity.linear - blows.velocity_before - model.scene.gravity * (now - blows.since);
    chance.speed = std::min(chance.speed, length(blow));
    // It may bounce more, with half of what it has just lost to something that cannot have gained it.
    const Twist earlier = velocity_at_centre(chance, chance.before.bodies[blows.blank.body]);
    const double loss = energy_of(chance, earlier) - energy_of(chance, chance.velocity);
    const double doubt = 2 * model.gravity_speed() * length(earlier.linear);
    chance.most_gain = blows.met_the_movable ? 0 : std::max(0.0, loss / 2 - doubt);
  }
  constexpr double kLeastShare = 0.02;
  if (chance.speed < std::max(kLeastShare * natural, 2 * model.gravity_speed())) return std::nullopt;
  // Blows in a crowd are solved for a whole substep, and at a cost that no trial should pay again.
  if (blows.met_the_movable && std::ssize(after.state().awake) > kFewOthers + 1) {
    chance.before = after.state();
    chance.blank.time = now;
  }
  return chance;
}

class Scout {
 public:
  Scout(Rehearsal& rehearsal, std::span<const Target> targets, std::span<const Nudge> past)
      : rehearsal_(rehearsal), model_(rehearsal.model()), after_(past.empty() ? 0 : past.back().time) {
    for (const Target& target : targets) {
      Hero& hero = heroes_[target.body];
      hero.last_time = std::max(hero.last_time, target.time);
      hero.may_change_start = target.may_change_start;
    }
    for (const Nudge& blank : past) heroes_[blank.body].last_chance = blank.time;
  }

  std::optional<Chance> find() {
    const State& state = rehearsal_.state();
    for (int steps = 0; !rehearsal_.is_over() || !open_.empty(); ++steps) {
      const auto first = std::ranges::min_element(open_, {}, [](const Blows& blows) { return blows.blank.time; });
      if (first != open_.end() && first->blank.time + kLull < state.time) {
        const Blows blows = *first;
        open_.erase(first);
        if (auto chance = chance_in(model_, blows, state_before(blows.blank.time))) return chance;
        continue;
      }
      if (steps >= next_copy_) {
        next_copy_ = steps + kStepsBetweenCopies;
        copies_.push_back(state);
        while (copies_.size() > 1 && copies_[1].time + kLull + 2 * model_.step < state.time) copies_.pop_front();
      }
      watch_step();
    }
    return std::nullopt;
  }

 private:
  struct Hero {
    double last_time = 0, last_chance = -kInfinity;
    bool may_change_start = true;
    Vec3 velocity;  // before the step
  };

  State state_before(double time) const {
    const double latest = time + model_.instant();
    Rehearsal again(model_, *std::prev(std::ranges::upper_bound(copies_, latest, {}, &State::time)), {});
    while (again.state().time + model_.step <= latest) again.step();
    return again.state();
  }

  void watch_step() {
    const State& state = rehearsal_.state();
    const double start = state.time;
    for (auto& [id, hero] : heroes_) hero.velocity = state.bodies[id].motion.velocity.linear;
    std::vector<Event> events = rehearsal_.step().events;
    std::ranges::stable_sort(events, {}, &Event::time);
    for (const auto& [id, hero] : heroes_) {
      const BodyDescription& body = model_.scene.bodies[id];
      const double birth = std::max(body.appear_time, body.type == BodyType::kDynamic ? 0 : body.release_time);
      if (hero.may_change_start && birth >= after_ && birth > hero.last_chance && birth >= start - model_.instant() &&
          birth < state.time - model_.instant())
        open_.push_back({{birth, id, {}, true}});
      for (const Event& event : events) note_blow(event, id, hero, start);
    }
  }

  void note_blow(const Event& event, BodyId id, const Hero& hero, double start) {
    const State& state = rehearsal_.state();
    const bool is_a = is_with(state, id, event.a);
    if ((event.kind != EventKind::kImpact && event.kind != EventKind::kBreak) || is_a == is_with(state, id, event.b))
      return;
    const double time = std::max(event.time, start) + kAfterImpact * model_.step;
    if (time < after_ || time <= hero.last_chance + kLull || time >= hero.last_time) return;
    const auto goes_on = [&](const Blows& blows) {
      return blows.blank.body == id && !blows.blank.is_start && time <= blows.blank.time + kLull &&
             time <= blows.first_time + kLongestImpact;
    };
    auto blows = std::ranges::find_if(open_, goes_on);
    if (blows == open_.end()) blows = open_.insert(blows, {{time, id}, time, hero.velocity, start});
    const BodyId other = is_a ? event.b : event.a;
    blows->blank.time = time;
    if (event.impulse > blows->hardest) blows->blank.other = other;
    blows->hardest = std::max(blows->hardest, event.impulse);
    const Role role = other == kNone ? Role::kStatic : state.bodies[other].role;
    if (event.kind == EventKind::kBreak || role == Role::kAwake || role == Role::kAsleep) blows->met_the_movable = true;
  }

  Rehearsal& rehearsal_;
  const Model& model_;
  double after_;
  std::map<BodyId, Hero> heroes_;
  std::vector<Blows> open_;
  std::deque<State> copies_;  // by time, from before any that is open
  int next_copy_ = 0;
};

}  // namespace

Nudge Chance::nudge(const Tweak& tweak, double share) const {
  const Twist wanted{{tweak[0], tweak[1], tweak[2]}, Vec3{tweak[3], tweak[4], tweak[5]} / radius};
  Twist changed = velocity + wanted * (share * speed);
  const double most = energy_of(*this, velocity) + most_gain, energy = energy_of(*this, changed);
  if (energy > most) changed = changed * std::sqrt(most / energy);
  const Twist change = changed - velocity;
  Nudge result = blank;
  result.change = {change.at(-centre), change.angular};
  result.share = std::sqrt(2 * energy_of(*this, change)) / speed;
  return result;
}

std::optional<Chance> next_chance(Rehearsal& rehearsal, std::span<const Target> targets, std::span<const Nudge> past) {
  return Scout(rehearsal, targets, past).find();
}

}  // namespace kiln
