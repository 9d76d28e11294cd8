#include "core/rigid/contact/resistance.h"

#include <atomic>
#include <utility>

namespace kiln {
namespace {

// A faceted body rolls like a round one while its centre of mass stands over its contact. This is tan 15 degrees, which
// takes in a prism of 12 or more sides all the way round.
constexpr double kRollingLean = 0.268;

// A cylinder's resistance fades out as its cap comes within this sine of lying flat, so that it tips where it should.
// It is chosen, as about the tilt at which a step can no longer follow a wobble.
constexpr double kFlatCap = 0.01;

// The radius of the patch of a wedged corner or edge, as a share of the pair's size. It is chosen: that of a worn brick
// or crate, whose corners are blunt to a millimetre or a few.
constexpr double kBluntness = 0.01;

// Seconds for which a body is held at two points before it counts as wedged. It is chosen to be longer than a tumble
// takes, so that a churning pile pays for few rows.
constexpr double kWedgingTime = 0.25;

// Normals with a greater cosine are taken to be of one floor, on which a block only tips about its edge. It is chosen.
constexpr double kSamePlane = 0.99;

// The mean lever of friction over a round patch with Hertz's pressure, as a share of its radius.
constexpr double kFrictionLever = 3 * kPi / 16;

double load_on(const Contact& contact) { return std::max(0.0, dot(contact.force, contact.normal)); }

// One body of a pair, as its contacts see it.
class PatchSide {
 public:
  PatchSide(const Island& island, const IslandPair& pair, bool is_a) : pair_(pair), is_a_(is_a) {
    const std::uint32_t node = is_a ? pair.node_a : pair.node_b;
    collider_ = island.model->bodies[is_a ? pair.a : pair.b].collider;
    rotation_ = node == kNone ? &pair.fixed->rotation : &island.bodies[node].motion.pose.rotation;
  }

  // The radius of curvature at the contact; infinite for a flat face, or the corner of a block.
  double radius_at(const Contact& contact) const {
    if (collider_->hull != nullptr) return faceted_radius(contact);
    const std::uint32_t index = is_a_ ? contact.piece_a : contact.piece_b;
    if (index >= collider_->bounded_pieces()) return kInfinity;
    if (index >= collider_->convexes.size()) return faceted_radius(contact);
    const Convex& piece = collider_->convexes[index];
    if (piece.kind == ConvexKind::kHull) return faceted_radius(contact);
    if (piece.kind == ConvexKind::kBox) return kInfinity;
    return piece.kind == ConvexKind::kCylinder ? cylinder_radius(piece, contact) : piece.rounding;
  }

  // A plane reaches everywhere.
  double reach() const { return collider_->has_planes ? kInfinity : collider_->radius; }

 private:
  bool is_the_face(const Contact& contact) const {
    return contact.owner == (is_a_ ? NormalOwner::kA : NormalOwner::kB);
  }

  double cylinder_radius(const Convex& piece, const Contact& contact) const {
    const double tilt = length(cross(rotate(*rotation_, piece.axes.y), contact.normal));
    if (is_the_face(contact) || tilt < square(kFlatCap)) return kInfinity;
    return (piece.half.x + piece.half.z) / 2 * std::min(1.0, tilt / kFlatCap);
  }

  double faceted_radius(const Contact& contact) const {
    if (is_the_face(contact) || pair_.loaded_points > 2) return kInfinity;
    int points = 0;
    Vec3 pressed;  // the centre of pressure, times the load
    double load = 0;
    for (const Contact& one : pair_.contacts()) {
      points += one.is_loaded() ? 1 : 0;
      pressed += (is_a_ ? one.arm_a : one.arm_b) * load_on(one);
      load += load_on(one);
    }
    const double height = dot(pressed, is_a_ ? contact.normal : -contact.normal);
    const bool rolls = points < 3 && length(reject(pressed, contact.normal)) < kRollingLean * height;
    return rolls ? height / load : kInfinity;
  }

  const IslandPair& pair_;
  bool is_a_;
  const Collider* collider_ = nullptr;
  const Quat* rotation_ = nullptr;
};

// Of the pair's curved contacts, as a mean by load. Two bodies meet as a ball of the reduced radius R meets a plane,
// over a patch of radius cbrt(3 N R / 4 E*) (Hertz).
Resistance curved_resistance(const Island& island, const IslandPair& pair) {
  const Surface& surface = pair.state->surface;
  const PatchSide a(island, pair, true), b(island, pair, false);
  double load = 0, radii = 0, patches = 0;
  for (const Contact& contact : pair.contacts()) {
    const double own = load_on(contact);
    if (own == 0) continue;
    load += own;
    const double curvature = 1 / a.radius_at(contact) + 1 / b.radius_at(contact);
    if (curvature == 0) continue;
    // A crate on a planet rocks by no more than its own size.
    const double radius = std::min({1 / curvature, a.reach(), b.reach()});
    radii += own * radius;
    patches += own * std::min(radius, math::cbrt(0.75 * own * radius * surface.patch.compliance));
  }
  if (radii == 0) return {};
  return {std::min(surface.patch.rolling_coefficient, surface.friction) * radii / load,
          kFrictionLever * surface.friction * patches / load};
}

void set_material_resistance(const Island& island, IslandPair& pair) {
  const Surface& surface = pair.state->surface;
  pair.resistance = {surface.rolling_resistance, surface.spinning_resistance};
  if (!pair.loaded || !surface.has_patch()) return;
  const Resistance curved = curved_resistance(island, pair);
  if (surface.patch.sets_rolling) pair.resistance.rolling = std::max(pair.resistance.rolling, curved.rolling);
  if (surface.patch.sets_spinning) pair.resistance.spinning = std::max(pair.resistance.spinning, curved.spinning);
}

// The pairs that bear on a body, or on the glued cluster that it is the first piece of: at how many points, and the
// first two.
struct Bearings {
  std::uint32_t points = 0, count = 0;
  std::array<std::uint32_t, 2> pairs{};
};

// Threads share the counts. Only where two points are all are the pairs of use, and then their order is of none.
void find_bearings(const Island& island, std::vector<Bearings>& bearings) {
  bearings.assign(island.size(), {});
  const bool is_shared = island.pairs.size() > kCheapLoopChunk && has_spare_threads();
  const auto add = [&](std::uint32_t& sum, std::uint32_t more) {
    return is_shared ? std::atomic_ref(sum).fetch_add(more, std::memory_order_relaxed) : std::exchange(sum, sum + more);
  };
  parallel_for(island.pairs.size(), kCheapLoopChunk, [&](std::uint32_t p) {
    const IslandPair& pair = island.pairs[p];
    for (const std::uint32_t node : {pair.node_a, pair.node_b}) {
      if (node == kNone || !pair.loaded) continue;
      Bearings& own = bearings[island.first_piece_of(node)];
      if (std::atomic_ref(own.points).load(std::memory_order_relaxed) > 2) continue;
      if (add(own.points, pair.loaded_points) + pair.loaded_points <= 2 && pair.loaded_points > 0)
        own.pairs[add(own.count, 1)] = p;
    }
  });
}

// Whether the body is flat-sided, and held at just two points of different planes.
bool is_wedged_block(const Island& island, std::uint32_t node, const Bearings& bearings) {
  if (bearings.points != 2 || island.model->bodies[island.ids[node]].collider->has_curves) return false;
  InlineVector<Vec3, 2> pushes;
  for (const std::uint32_t p : std::span(bearings.pairs).first(bearings.count)) {
    for (const Contact& contact : island.pairs[p].contacts()) {
      if (!contact.is_loaded()) continue;
      if (pushes.full()) return false;
      pushes.push_back(island.first_piece_of(island.pairs[p].node_a) == node ? -contact.normal : contact.normal);
    }
  }
  return pushes.full() && dot(pushes[0], pushes[1]) < kSamePlane;
}

// A block on three points cannot turn without sliding, so its patches need no rows. One that is wedged between two
// swings about them, and only the friction over their patches stops it.
void grip_wedged_blocks(Island& island) {
  std::vector<Bearings> bearings;
  find_bearings(island, bearings);
  parallel_for(island.size(), 2 * kIslandChunk, [&](std::uint32_t node) {
    double& wedged_for = island.bodies[node].wedged_for;
    wedged_for = is_wedged_block(island, node, bearings[node]) ? wedged_for + (island.end - island.start) : 0;
    if (wedged_for < kWedgingTime) bearings[node].count = 0;
  });
  for (std::uint32_t node = 0; node < island.size(); ++node) {
    for (const std::uint32_t p : std::span(bearings[node].pairs).first(bearings[node].count)) {
      IslandPair& pair = island.pairs[p];
      const Surface& surface = pair.state->surface;
      if (!surface.patch.sets_spinning || !surface.patch.grips_wedges) continue;
      const double lever = kFrictionLever * surface.friction * kBluntness * pair.state->scale.size;
      pair.resistance.spinning = std::max(pair.resistance.spinning, lever);
    }
  }
}

}  // namespace

void find_resistances(Island& island) {
  if (island.model->anything_resists) {
    parallel_for(island.pairs.size(), kIslandChunk,
                 [&](std::size_t p) { set_material_resistance(island, island.pairs[p]); });
  }
  grip_wedged_blocks(island);
}

}  // namespace kiln
