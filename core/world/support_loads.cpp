#include "core/world/support_loads.h"

namespace kiln {
namespace {

Twist velocity_change(const Model& model, BodyId body, const Pose& pose, const Twist& impulse) {
  const BodyInertia& inertia = model.inertias[body];
  return {impulse.linear / inertia.mass,
          rotate(pose.rotation, over(unrotate(pose.rotation, impulse.angular), inertia.moments))};
}

}  // namespace

void SupportLoads::keep(const Island& island) {
  Boxed<std::vector<SupportReaction>>& kept = kept_[island.ids[0]];
  if (island.reactions.empty()) return kept.reset();
  kept.ensure() = island.reactions;
}

void SupportLoads::clear() {
  supports_.clear();
  sums_.clear();
}

void SupportLoads::gather(const Islands& islands) {
  const auto sort_uniquely = [](std::vector<BodyId>& bodies) {
    std::ranges::sort(bodies);
    bodies.erase(std::unique(bodies.begin(), bodies.end()), bodies.end());
  };
  std::vector<BodyId> firsts;
  for (const Islands::Border& border : islands.borders()) {
    supports_.push_back(border.support);
    firsts.push_back(islands.bodies_of(islands.island_of(border.moving))[0]);
  }
  sort_uniquely(supports_);
  sort_uniquely(firsts);
  sums_.resize(supports_.size());
  for (const BodyId first : firsts) {
    if (!kept_[first]) continue;
    for (const SupportReaction& reaction : *kept_[first]) {
      SupportReaction& sum = sums_[std::ranges::lower_bound(supports_, reaction.body) - supports_.begin()];
      sum = {reaction.body, sum.impulse + reaction.impulse, sum.of_impacts + reaction.of_impacts};
    }
  }
}

const SupportReaction* SupportLoads::sum_for(BodyId body) const {
  const auto at = std::ranges::lower_bound(supports_, body);
  return at != supports_.end() && *at == body ? &sums_[at - supports_.begin()] : nullptr;
}

void SupportLoads::load(const Model& model, double dt, Island& island) const {
  island.loads.clear();
  for (std::size_t n = 0; !supports_.empty() && n < island.size(); ++n) {
    const SupportReaction* sum = sum_for(island.ids[n]);
    if (sum == nullptr) continue;
    island.loads.resize(island.size());
    island.loads[n] = velocity_change(model, island.ids[n], island.bodies[n].motion.pose, sum->impulse) * (1 / dt);
  }
}

bool SupportLoads::gave_way(const Model& model, const State& state, BodyId support, const Pose& after,
                            double dt) const {
  const Pose& before = state.bodies[support].motion.pose;
  if (!has_kept_still(model, support, before, after, dt)) return true;
  // Spread over a step, an impact is only a load. At once, it would pass on through the contacts that bounce.
  const Twist jolt = velocity_change(model, support, before, sum_for(support)->of_impacts);
  if (surface_speed(model, support, jolt) <= model.bounce_speed) return false;
  return std::ranges::any_of(state.broad_phase.links_of(support), [&](const BroadPhase::Link& link) {
    const Boxed<PairState>& near = state.pairs[link.pair].near;
    return near && near->surface.restitution > 0 && near->set.loaded;
  });
}

}  // namespace kiln
