#include "core/rigid/contact/rim_precession.h"

#include "core/collision/rim.h"

namespace kiln {
namespace {

// How far the contact may run in a substep, in radians. The energy drifts by the square of it: in 3 s a coin loses
// under 0.5% with the first. The second serves at draft quality.
constexpr double kFineTravel = 0.03, kRoughTravel = 0.1;

// Of a step. With the most travel that a Rim allows in one, this still keeps to kRoughTravel.
constexpr double kShortestSubstep = 1.0 / 32;

double rim_precession(const Island& island, const IslandPair& pair, const Contact& contact) {
  const RigidModel& model = *island.model;
  const bool is_b = contact.owner == NormalOwner::kA;
  const std::uint32_t node = is_b ? pair.node_b : pair.node_a, other = is_b ? pair.node_a : pair.node_b;
  const std::uint32_t index = is_b ? contact.piece_b : contact.piece_a;
  const std::vector<Convex>& pieces = model.bodies[is_b ? pair.b : pair.a].collider->convexes;
  if (node == kNone || index >= pieces.size() || pieces[index].kind != ConvexKind::kCylinder) return 0;
  const BodyState& body = island.bodies[node];
  const Vec3 spin =
      body.expected.angular - (other == kNone ? pair.fixed->velocity : island.bodies[other].expected).angular;
  const Quat& rotation = body.motion.pose.rotation;
  const Rim rim(pieces[index], unrotate(rotation, is_b ? -contact.normal : contact.normal), unrotate(rotation, spin));
  return rim.stays_tilted(island.end - island.time, 0, true) ? std::abs(rim.precession()) : 0;
}

}  // namespace

double rim_substep_limit(const Island& island) {
  if (!island.model->has_cylinders) return kInfinity;
  const auto has_cylinder = [&](BodyId body) { return island.model->bodies[body].collider->has_cylinder; };
  const double rate = parallel_max(island.pairs.size(), kCheapLoopChunk, 0, [&](std::size_t p) {
    const IslandPair& pair = island.pairs[p];
    double fastest = 0;
    if (!has_cylinder(pair.a) && !has_cylinder(pair.b)) return fastest;
    for (const Contact& contact : pair.contacts()) {
      if ((pair.loaded || is_touching(pair, contact)) && contact.owner != NormalOwner::kNeither)
        fastest = std::max(fastest, rim_precession(island, pair, contact));
    }
    return fastest;
  });
  if (rate == 0) return kInfinity;
  const double travel = island.model->accuracy.splits_finely ? kFineTravel : kRoughTravel;
  return std::max(travel / rate, kShortestSubstep * island.model->step);
}

}  // namespace kiln
