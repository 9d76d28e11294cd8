#include "core/run/settle/raised_supports.h"

#include "core/base/disjoint_sets.h"
#include "core/rigid/stored_poses.h"
#include "core/scene/deformables.h"

namespace kiln {
namespace {

// A pair bears a body if its force is within 45 degrees of straight up, which is as far as a friction of 1 can lean it.
constexpr double kLeastUpwardShare = 0.7;
// A surface whose normal rises less than this is a wall, along which a body is lifted. Chosen, as about 6 degrees.
constexpr double kLeastRise = 0.1;
// An overlap of up to this share of the smaller body's size is draft's own, and the solver parts it the right way.
constexpr double kShallowShare = 0.01;
// Bounds the search down a support that is over a thousand times as tall as the body.
constexpr int kMostProbes = 4000;

struct Bearing {
  BodyId support = kNone, body = kNone;
  std::span<const StoredContact> contacts;
};

// From the bottom up: the scenery's first, and then by the height of the support.
std::vector<Bearing> bearings_in(const Model& model, const StoredPairs& pairs, const Vec3& up) {
  std::vector<Bearing> bearings;
  for (const std::span<const StoredContact> contacts : pairs.pairs()) {
    Vec3 force;
    for (const StoredContact& contact : contacts) force += contact.force;
    const double upward = dot(normalized_or(force, {}), up);
    const BodyId a = contacts[0].a, b = contacts[0].b;
    if (std::abs(upward) < kLeastUpwardShare || !pairs.can_meet(a, b)) continue;
    bearings.push_back(upward > 0 ? Bearing{a, b, contacts} : Bearing{b, a, contacts});
  }
  std::ranges::stable_sort(bearings, {}, [&](const Bearing& bearing) {
    const bool is_scenery = model.scene.bodies[bearing.support].type != BodyType::kDynamic;
    return is_scenery ? -kInfinity : dot(pairs.placement(bearing.support).position, up);
  });
  return bearings;
}

// How far the body could drop onto the support from `height` above its place. It is negative if it has sunk in, and
// `reach` if there is nothing that near below.
double drop_from(const StoredPairs& pairs, const Bearing& bearing, const Vec3& up, double height, double reach) {
  double drop = reach;
  for (const Contact& contact : pairs.contacts_of(bearing.support, bearing.body, reach, up * height)) {
    const double rise = dot(contact.normal, up);
    if (rise > kLeastRise) drop = std::min(drop, contact.gap / rise);
  }
  return drop;
}

// Of the heights above its place at which the body would lie on the support, the one that is nearest to `guess`: a
// bookcase has one for each shelf. They are found by lowering it through the support. It is 0 if there is none.
double resting_height(const StoredPairs& pairs, const Bearing& bearing, const Vec3& up, double guess) {
  const Placement &support = pairs.placement(bearing.support), &body = pairs.placement(bearing.body);
  const double reach = body.collider->radius, tolerance = pairs.tolerance(bearing.support, bearing.body);
  const auto drop_at = [&](double height) { return drop_from(pairs, bearing, up, height, reach); };
  if (const double drop = drop_at(guess); std::abs(drop) <= tolerance) return guess - drop;

  const double above_all = dot(support.position - body.position, up) + support.collider->radius + reach;
  double height = std::clamp(above_all, 0.0, std::max(0.0, guess) + kMostProbes * reach / 4);
  height -= std::min(0.0, drop_at(height));  // a plane reaches beyond any radius
  std::optional<double> nearest;
  for (int probe = 0; probe < kMostProbes; ++probe) {
    const double miss = nearest ? std::abs(*nearest - guess) : kInfinity;
    if (height < guess - miss || (!nearest && height < 0)) break;
    const double drop = drop_at(height);
    if (std::abs(drop) <= tolerance && std::abs(height - guess) < miss) nearest = height - drop;
    height -= drop > tolerance ? drop : std::max(-drop, body.collider->size / 2);
  }
  return nearest.value_or(0);
}

// How far the body must rise against its support.
double rise_of(const Model& model, const StoredPairs& pairs, const Bearing& bearing, const Edits& edits,
               const Vec3& up) {
  const auto is_edited = [&](BodyId body) { return std::ranges::binary_search(edits.bodies, body); };
  if (!is_edited(bearing.support) && !is_edited(bearing.body)) return 0;
  const auto move = edits.moves.find(bearing.support);
  const double guess = move != edits.moves.end() ? dot(move->second, up) : 0;
  const double shallow = kShallowShare * model.scale_of(bearing.support, bearing.body).size;
  if (guess <= 0 && pairs.lie_on_both(bearing.contacts) &&
      depth_of(pairs.contacts_of(bearing.support, bearing.body, 0)) <= shallow)
    return 0;
  const double height = resting_height(pairs, bearing, up, guess);
  return height > pairs.tolerance(bearing.support, bearing.body) ? height : 0;
}

// Jointed bodies rise as one. The set of the last item, which stands for the world, does not rise.
DisjointSets assemblies_of(const Model& model, const std::vector<BodyId>& locked, const StoredState& state) {
  const auto world = static_cast<BodyId>(model.bodies.size());
  DisjointSets assemblies(model.bodies.size() + 1);
  for (BodyId id = 0; id < world; ++id) {
    if (find_stored(state, id) == nullptr || std::ranges::binary_search(locked, id)) assemblies.join(id, world);
  }
  std::vector<bool> broken(model.joint_ends.size());
  for (const StoredJoint& joint : state.joints) broken[joint.joint] = joint.broken;
  for (std::size_t j = 0; j < broken.size(); ++j) {
    if (!broken[j]) assemblies.join(model.joint_ends[j].a, std::min(model.joint_ends[j].b, world));
  }
  return assemblies;
}

// A state has no contacts of deformables, so this looks for a point that lay just above the body, which was `back`
// from where it is.
bool lay_on(const Model& model, const StoredPairs& pairs, const StoredDeformable& stored, BodyId body, const Vec3& back,
            const Vec3& up) {
  // Its contacts keep a gap of its own, which this is taken to cover.
  const double reach = 0.02 * length(bounds_of(model.scene.deformables->items[stored.item].points).size());
  const Placement& placement = pairs.placement(body);
  const Aabb near = placement.collider->planes.empty() ? grown(bounds_of(placement), reach) : kEverywhere;
  return std::ranges::any_of(stored.points, [&](const Vec3& point) {
    const auto bears = [&](const Contact& contact) { return dot(contact.normal, up) > kLeastUpwardShare; };
    return contains(near, point - back) &&
           std::ranges::any_of(pairs.contacts_with_ball(body, point - back, reach), bears);
  });
}

// Lifts the deformables that no pin holds, as far as the highest of what they lay on has risen.
void lift_deformables(const Model& model, const StoredPairs& pairs, const Edits& edits, std::span<const double> lifts,
                      const Vec3& up, StoredState& state) {
  for (StoredDeformable& stored : state.deformables) {
    if (!model.scene.deformables->items[stored.item].pins.empty()) continue;
    double lift = 0;
    for (const auto& [body, move] : edits.moves) {
      if (dot(move, up) > lift && lay_on(model, pairs, stored, body, -move, up)) lift = dot(move, up);
    }
    for (BodyId body = 0; body < lifts.size(); ++body) {
      if (lifts[body] > lift && lay_on(model, pairs, stored, body, {}, up)) lift = lifts[body];
    }
    if (lift == 0) continue;
    for (Vec3& point : stored.points) point += up * lift;
    stored.asleep = false;
  }
}

}  // namespace

void lift_bodies(const Model& model, const StoredPairs& pairs, const Edits& edits, const std::vector<BodyId>& locked,
                 StoredState& state) {
  if (edits.bodies.empty() || model.scene.gravity == Vec3{}) return;
  const Vec3 up = -normalized(model.scene.gravity);
  DisjointSets assemblies = assemblies_of(model, locked, state);
  const std::uint32_t world = assemblies.root_of(model.bodies.size());
  std::vector<double> lifts(model.bodies.size());  // by the root of an assembly, and then by body
  for (const Bearing& bearing : bearings_in(model, pairs, up)) {
    const std::uint32_t lower = assemblies.root_of(bearing.support), upper = assemblies.root_of(bearing.body);
    if (upper == world || upper == lower) continue;
    lifts[upper] = std::max(lifts[upper], lifts[lower] + rise_of(model, pairs, bearing, edits, up));
  }
  for (StoredBody& stored : state.bodies) {
    const double lift = lifts[stored.body] = lifts[assemblies.root_of(stored.body)];
    if (lift == 0) continue;
    stored.pose.position += up * lift;
    stored.asleep = false;
  }
  lift_deformables(model, pairs, edits, lifts, up, state);
}

void lift_onto_supports(const SceneDescription& held, const Edits& edits, const std::vector<BodyId>& locked,
                        StoredState& state) {
  if (edits.bodies.empty() || (state.contacts.empty() && state.deformables.empty())) return;
  const Model model(held);
  lift_bodies(model, StoredPairs(model, state), edits, locked, state);
}

}  // namespace kiln
