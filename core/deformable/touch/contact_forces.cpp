#include "core/deformable/touch/contact_forces.h"

#include <tuple>

namespace kiln {
namespace {

constexpr double kLeastStiffness = 8;         // times a node's mass over dt^2
constexpr double kHardnessFading = 10;        // 1/s
constexpr double kContactDampingTime = 0.01;  // s
constexpr double kPartingSpeed = 0.2;         // m/s, of things that start overlapping
constexpr double kDeepestUsual = 1e-3;        // m
constexpr double kMostTimesFabric = 3;        // a contact's stiffness, over that of what it pushes on
constexpr double kMostGuessedHardness = 30;   // before a solve has shown what a contact bears
constexpr int kFreeSolves = 2;                // after these, contacts let go and change their loads by degrees
constexpr double kFirmnessKept = 0.2;         // in each solve, by a contact that has let go

using Place = std::pair<std::uint32_t, std::uint64_t>;
Place place_of(const PointContact& contact) { return {contact.nodes[0], contact.key}; }
Place place_of(const Grip& grip) { return {grip.node, grip.key}; }

// In a sorted list, which `at` walks through as the places rise.
template <class T>
const T* find_place(const std::vector<T>& list, std::size_t& at, const Place& place) {
  while (at < list.size() && place_of(list[at]) < place) ++at;
  return at < list.size() && place_of(list[at]) == place ? &list[at] : nullptr;
}

double weighted_mean(const PointContact& contact, const auto& value_at) {
  double sum = 0;
  for (std::uint32_t i = 0; i < contact.count; ++i) sum += std::abs(contact.weights[i]) * value_at(contact.nodes[i]);
  return contact.body == kNone ? sum / 2 : sum;
}

}  // namespace

double ContactForces::least_stiffness(std::uint32_t node) const {
  return kLeastStiffness * layout_.item_at(node).masses[layout_.own(node)] / square(dt_);
}

double ContactForces::stiffness_of(const PointContact& contact) const {
  return weighted_mean(contact, [&](std::uint32_t node) { return hardness_[node] * least_stiffness(node); });
}

double ContactForces::usual_depth(const PointContact& contact) const {
  return std::min(contact.skin / 4, kDeepestUsual * metre_);
}

// A contact that is much stiffer than all that it can push against is caught between things that cannot give way.
// In a tight fold it would also pump energy into the fabric.
double ContactForces::bounded_hardness(std::uint32_t node, double hardness) const {
  return std::max(1.0, std::min(hardness, most_stiffness_ / least_stiffness(node)));
}

void ContactForces::begin(std::span<const NearBody> bodies, double dt) {
  dt_ = dt, metre_ = 1 / metres_in(layout_.items[0]->scene.unit), solves_ = 0;
  held_.clear(), grips_.clear(), hardness_.clear(), loads_.clear();
  most_stiffness_ = 0;
  for (const NearBody& body : bodies) most_stiffness_ += kLeastStiffness * body.mass / square(dt);
  for (const Item* item : layout_.items) {
    most_stiffness_ += kLeastStiffness * item->mass / square(dt);
    const auto* rope = std::get_if<Rope>(&item->description.form);
    if (rope == nullptr || rope->stretch_stiffness < kInfinity)
      most_stiffness_ += kMostTimesFabric * item->elastics[0]->link_stiffness(item->state);
    for (const Grip& grip : item->state.grips) grips_.emplace_back(grip).node += hardness_.size();
    hardness_.insert(hardness_.end(), item->state.hardness.begin(), item->state.hardness.end());
    loads_.insert(loads_.end(), item->state.loads.begin(), item->state.loads.end());
  }
}

// A point that glances off an edge is far from it by the end of the step. Its contact is kept for as long as it bears a
// load, or the next guess would cross again. Features that were met through several pairs count once.
std::vector<ContactForces::Held> ContactForces::in_order(std::vector<PointContact>& found) const {
  std::vector<std::pair<std::uint64_t, std::size_t>> deflecting;
  for (std::size_t i = 0; i < held_.size(); ++i) {
    if (held_[i].deflects && held_[i].load > 0) deflecting.emplace_back(held_[i].pair, i);
  }
  std::ranges::sort(deflecting);
  std::vector<bool> met_again(deflecting.size());
  std::vector<std::tuple<Place, int, std::uint64_t, std::size_t>> order;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto same = std::ranges::lower_bound(deflecting, std::pair(found[i].pair, std::size_t{0}));
    const bool deflected = same != deflecting.end() && same->first == found[i].pair;
    if (deflected) met_again[same - deflecting.begin()] = true;
    order.emplace_back(place_of(found[i]), found[i].blocked ? 0 : deflected ? 1 : 3, found[i].pair, i);
  }
  for (std::size_t d = 0; d < deflecting.size(); ++d) {
    if (met_again[d]) continue;
    PointContact& kept = found.emplace_back(held_[deflecting[d].second]);
    kept.blocked = false;
    order.emplace_back(place_of(kept), 2, kept.pair, found.size() - 1);
  }
  std::ranges::sort(order);
  std::vector<Held> contacts;
  contacts.reserve(order.size());
  for (const auto& [place, rank, pair, index] : order) {
    if (contacts.empty() || place_of(contacts.back()) != place)
      contacts.emplace_back(Held{found[index]}).deflects = rank < 3;
  }
  return contacts;
}

void ContactForces::prepare(Held& contact, std::span<const Vec3> moves) {
  // What slides from one feature onto the next was already as deep in the one before.
  const double usual = usual_depth(contact);
  const double along_normal = contact.unmoved_depth - dot(contact.normal, contact.carried);
  const double start = std::max({contact.start_depth, std::min(along_normal, usual), 0.0});
  const double room = std::max(contact.skin - start, contact.is_solid ? contact.skin / 4 : 0);
  contact.target = std::max(start * Viscosity(kContactDampingTime, dt_).retained, start - kPartingSpeed * metre_ * dt_);
  contact.allowed = start + std::min(0.4 * room, 2 * usual);

  // It must at least stop its own nodes.
  const double depth = contact.depth(moves);
  if (depth <= contact.allowed) return;
  const double needed =
      std::min((depth - contact.target) / (2 * (contact.allowed - contact.target)), kMostGuessedHardness);
  for (std::uint32_t i = 0; i < contact.count; ++i)
    hardness_[contact.nodes[i]] = std::max(hardness_[contact.nodes[i]], needed);
}

void ContactForces::take(std::vector<PointContact>& found, std::span<const Vec3> moves) {
  std::vector<Held> contacts = in_order(found);
  for (Held& contact : contacts) prepare(contact, moves);
  std::size_t at_grip = 0, at_held = 0;
  for (Held& contact : contacts) {
    const Grip* grip = find_place(grips_, at_grip, place_of(contact));
    const Held* last = find_place(held_, at_held, place_of(contact));
    if (grip != nullptr)
      contact.start_friction = reject(grip->friction, contact.normal), contact.was_stuck = grip->sticks;
    contact.stiffness = stiffness_of(contact);
    if (last != nullptr)
      contact.lift = std::max(0.0, last->push - contact.stiffness * (contact.allowed - contact.target) / 2);
    // The first solve takes it that what bore a load still does, whatever the noise in the guess says.
    const bool was_loaded = grip != nullptr && solves_ == 0;
    const double push = contact.push_at(contact.depth(moves));
    contact.pushes = was_loaded || push > 0;
    const bool lingers = last != nullptr && solves_ >= kFreeSolves;
    contact.firmness = contact.pushes ? 1 : lingers ? last->firmness * kFirmnessKept : 0;
    contact.push = last != nullptr ? last->push : 0;
    if (last != nullptr || was_loaded) {
      contact.load = last != nullptr ? last->load : grip->load;
    } else {
      const double around = weighted_mean(contact, [&](std::uint32_t node) { return loads_[node]; });
      contact.load = std::clamp(push, 0.0, around);
    }
  }
  held_ = std::move(contacts);
}

// A slipping contact is given the stiffness of a spring with its present force. That overstates it, and so never
// overshoots.
ContactForces::Rub ContactForces::rub_of(const Held& contact, const Vec3& move, double stiffness) {
  const double bound = contact.load * (contact.was_stuck ? contact.static_friction : contact.friction);
  if (bound == 0) return {.sticks = false};
  const Vec3 pull = contact.start_friction + reject(move - contact.carried, contact.normal) * stiffness;
  const double size = length(pull);
  if (size <= bound) return {pull, square(size) / (2 * stiffness), stiffness};
  return {pull * (bound / size), bound * (size - bound / 2) / stiffness, stiffness * bound / size, false};
}

void ContactForces::add_terms(std::span<const Vec3> moves, NodeSystem& system) const {
  for (const Held& contact : held_) {
    if (!contact.pushes && contact.firmness == 0 && contact.load == 0) continue;
    const Vec3 move = contact.relative_move(moves);
    const double push = contact.pushes ? contact.push_at(contact.unmoved_depth - dot(contact.normal, move)) : 0;
    const double firmness = contact.firmness * contact.stiffness;
    const Rub rub = rub_of(contact, move, contact.stiffness);
    const Vec3 gradient = rub.force - contact.normal * push;
    system.energy += rub.energy + square(push) / (2 * contact.stiffness);
    for (std::uint32_t i = 0; i < contact.count; ++i)
      system.gradient[contact.nodes[i]] += gradient * contact.weights[i];
    if (contact.body_node != kNone) {
      system.gradient[contact.body_node] -= gradient;
      system.gradient[contact.body_node + 1] -= cross(contact.arm, gradient);
    }
    const Mat3 block = plus_diagonal(outer(contact.normal * (firmness - rub.stiffness), contact.normal), rub.stiffness);
    if (system.wants_hessian) {
      add_spring_blocks(system, std::span(contact.nodes).first(contact.count), contact.weights, contact.body_node,
                        contact.arm, block);
    } else {
      // The residual is measured against the diagonal, which knows nothing yet of a new contact.
      for (std::uint32_t i = 0; i < contact.count; ++i)
        system.add(contact.nodes[i], contact.nodes[i], block * square(contact.weights[i]));
    }
  }
}

double ContactForces::weigh(std::span<const Vec3> moves, double weight, bool is_whole_step) {
  ++solves_;
  if (!is_whole_step) return kInfinity;
  std::ranges::fill(loads_, 0);
  std::vector<double> hardness = hardness_;
  double change = 0;
  for (Held& contact : held_) {
    const Vec3 move = contact.relative_move(moves);
    const double depth = contact.unmoved_depth - dot(contact.normal, move);
    contact.push = contact.pushes ? std::max(contact.push_at(depth), 0.0) : 0;
    if (contact.push == 0 && contact.load == 0) continue;
    change -= length(rub_of(contact, move, contact.stiffness).force);
    weight += contact.load += (contact.push - contact.load) * (solves_ > kFreeSolves ? 0.5 : 1);
    change += length(rub_of(contact, move, contact.stiffness).force);
    const double needed =
        contact.stiffness * std::clamp(2 * (depth - contact.target) / (contact.allowed - contact.target), 2.0, 4.0);
    for (std::uint32_t i = 0; i < contact.count; ++i) {
      const std::uint32_t node = contact.nodes[i];
      loads_[node] += contact.load * std::abs(contact.weights[i]);
      if (contact.pushes && depth > contact.allowed)
        hardness[node] = std::max(hardness[node], bounded_hardness(node, needed / least_stiffness(node)));
    }
  }
  hardness_ = std::move(hardness);
  return std::abs(change) / weight;
}

bool ContactForces::are_safe(std::span<const Vec3> moves) const {
  return std::ranges::none_of(held_, [&](const Held& c) { return c.blocked || c.depth(moves) > c.allowed; });
}

// Hardness changes only when the depth is well away from the usual, since one that followed it would ring.
void ContactForces::finish(std::span<const Vec3> moves) {
  for (Item* item : layout_.items) item->state.grips.clear(), item->state.overlap = 0;
  std::vector<double> changes(hardness_.size(), 1 / (1 + kHardnessFading * dt_));
  for (const Held& contact : held_) {
    ItemState& state = layout_.item_at(contact.nodes[0]).state;
    const double depth = contact.depth(moves), usual = usual_depth(contact);
    state.overlap = std::max(state.overlap, depth - contact.padding);
    if (contact.load == 0) continue;
    const Rub rub = rub_of(contact, contact.relative_move(moves), contact.stiffness);
    state.grips.push_back({layout_.own(contact.nodes[0]), contact.key, contact.load, rub.force, rub.sticks});
    if (depth < usual / 8) continue;
    for (std::uint32_t i = 0; i < contact.count; ++i) {
      double& change = changes[contact.nodes[i]];
      change = std::max(change, depth > usual && depth > 0.99 * contact.start_depth ? 2.0 : 1.0);
    }
  }
  for (std::uint32_t node = 0; node < layout_.nodes(); ++node) {
    ItemState& state = layout_.item_at(node).state;
    state.hardness[layout_.own(node)] = bounded_hardness(node, hardness_[node] * changes[node]);
    state.loads[layout_.own(node)] = loads_[node];
  }
}

}  // namespace kiln
