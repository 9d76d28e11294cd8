#include "core/deformable/contact/contact_forces.h"

#include <numeric>
#include <tuple>

#include "core/base/parallel.h"

namespace kiln {
namespace {

// These are chosen, as trades between penetration, jitter and the number of Newton iterations.
constexpr double kLeastStiffness = 8;         // times a node's mass over dt^2
constexpr double kStiffnessFading = 10;       // 1/s
constexpr double kContactDampingTime = 0.01;  // s
constexpr double kPartingSpeed = 0.2;         // m/s, of things that start overlapping
constexpr double kDeepestUsual = 1e-3;        // m
constexpr double kMostTimesFabric = 3;        // a contact's stiffness, over that of what it pushes on
constexpr double kMostGuessedScale = 30;      // before a solve has shown what a contact bears
constexpr int kFreeSolves = 2;                // after these, contacts separate and change their loads by degrees
constexpr double kHessianShareKept = 0.2;     // in each solve, by a contact that has separated

constexpr std::size_t kContactsInATask = 512;

using Place = std::pair<std::uint32_t, std::uint64_t>;
Place place_of(const PointContact& contact) { return {contact.nodes[0], contact.key}; }
Place place_of(const CachedPointContact& cached) { return {cached.node, cached.key}; }

template <class T>
std::size_t first_at(const std::vector<T>& sorted, const Place& place) {
  return std::ranges::lower_bound(sorted, place, {}, [](const T& entry) { return place_of(entry); }) - sorted.begin();
}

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
  return kLeastStiffness * layout_.deformable_at(node).masses[layout_.own(node)] / square(dt_);
}

double ContactForces::stiffness_of(const PointContact& contact) const {
  return weighted_mean(contact, [&](std::uint32_t node) { return stiffness_scales_[node] * least_stiffness(node); });
}

double ContactForces::usual_depth(const PointContact& contact) const {
  return std::min(contact.skin / 4, kDeepestUsual * metre_);
}

// A contact that is much stiffer than all that it can push against is caught between things that cannot give way.
// In a tight fold it would also pump energy into the fabric.
double ContactForces::bounded_scale(std::uint32_t node, double scale) const {
  return std::max(1.0, std::min(scale, most_stiffness_ / least_stiffness(node)));
}

void ContactForces::begin(std::span<const NearBody> bodies, double dt) {
  dt_ = dt;
  metre_ = 1 / metres_in(layout_.deformables[0]->scene.unit);
  solves_ = 0;
  active_.clear();
  cache_.clear();
  stiffness_scales_.clear();
  loads_.clear();
  most_stiffness_ = 0;
  for (const NearBody& body : bodies) most_stiffness_ += kLeastStiffness * body.mass / square(dt);
  for (const Deformable* deformable : layout_.deformables) {
    most_stiffness_ += kLeastStiffness * deformable->mass / square(dt);
    const auto* rope = std::get_if<Rope>(&deformable->description.form);
    if (rope == nullptr || rope->stretch_stiffness < kInfinity)
      most_stiffness_ += kMostTimesFabric * deformable->elastics[0]->link_stiffness(deformable->state);
    for (const CachedPointContact& cached : deformable->state.contact_cache)
      cache_.emplace_back(cached).node += stiffness_scales_.size();
    stiffness_scales_.insert(stiffness_scales_.end(), deformable->state.stiffness_scales.begin(),
                             deformable->state.stiffness_scales.end());
    loads_.insert(loads_.end(), deformable->state.loads.begin(), deformable->state.loads.end());
  }
  pressed_.resize(loads_.size());
  std::ranges::transform(loads_, pressed_.begin(), [](double load) { return load > 0 ? 1 : 0; });
}

// A point that glances off an edge is far from it by the end of the step. Its contact is kept for as long as it bears a
// load, or the next iterate would cross again. Features that were met through several pairs count once.
std::vector<ContactForces::Listed> ContactForces::in_order(const FoundContacts& found) const {
  std::vector<std::pair<std::uint64_t, std::size_t>> deflecting;
  for (std::size_t i = 0; i < active_.size(); ++i) {
    if (active_[i].deflects && active_[i].load > 0) deflecting.emplace_back(active_[i].pair, i);
  }
  std::ranges::sort(deflecting);
  std::vector<bool> met_again(deflecting.size());
  std::vector<Listed> listed;
  found.for_each([&](const PointContact& contact) {
    const auto same = std::ranges::lower_bound(deflecting, std::pair(contact.pair, std::size_t{0}));
    const bool deflected = same != deflecting.end() && same->first == contact.pair;
    if (deflected) met_again[same - deflecting.begin()] = true;
    listed.push_back({contact.nodes[0],
                      contact.crosses ? 0U
                      : deflected     ? 1U
                                      : 3U,
                      contact.key, contact.pair, &contact});
  });
  for (std::size_t d = 0; d < deflecting.size(); ++d) {
    const PointContact& kept = active_[deflecting[d].second];
    if (!met_again[d]) listed.push_back({kept.nodes[0], 2, kept.key, kept.pair, &kept});
  }

  // A counting sort by node leaves only a few to compare.
  std::vector<std::uint32_t> ends(layout_.nodes() + 1);
  for (const Listed& entry : listed) ++ends[entry.node + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Listed> sorted(listed.size());
  for (const Listed& entry : listed) sorted[ends[entry.node]++] = entry;
  parallel_for(layout_.nodes(), kNodesInATask, [&](std::size_t node) {
    const std::uint32_t begin = node > 0 ? ends[node - 1] : 0;
    if (ends[node] < begin + 2) return;
    std::sort(sorted.begin() + begin, sorted.begin() + ends[node], [](const Listed& a, const Listed& b) {
      return std::tie(a.key, a.rank, a.pair) < std::tie(b.key, b.rank, b.pair);
    });
  });
  const auto is_same = [](const Listed& a, const Listed& b) { return a.node == b.node && a.key == b.key; };
  sorted.erase(std::unique(sorted.begin(), sorted.end(), is_same), sorted.end());
  return sorted;
}

// Returns the stiffness scale that its nodes need, or 0.
double ContactForces::prepare(ActiveContact& contact, std::span<const Vec3> moves) const {
  // What slides from one feature onto the next was already as deep in the one before.
  const double usual = usual_depth(contact);
  const double along_normal = contact.unmoved_depth - dot(contact.normal, contact.carried);
  const double start = std::max({contact.start_depth, std::min(along_normal, usual), 0.0});
  const double room = std::max(contact.skin - start, contact.is_solid ? contact.skin / 4 : 0);
  contact.target =
      std::max(start * StrainDamping(kContactDampingTime, dt_).retained, start - kPartingSpeed * metre_ * dt_);
  contact.allowed = start + std::min(0.4 * room, 2 * usual);

  // It must at least stop its own nodes.
  const double depth = contact.depth(moves);
  if (depth <= contact.allowed) return 0;
  return std::min((depth - contact.target) / (2 * (contact.allowed - contact.target)), kMostGuessedScale);
}

void ContactForces::take(const FoundContacts& found, std::span<const Vec3> moves) {
  const std::vector<Listed> order = in_order(found);
  next_.resize(order.size());
  std::vector<double> needed(order.size());
  parallel_for(order.size(), kContactsInATask, [&](std::size_t i) {
    ActiveContact& contact = next_[i] = ActiveContact{*order[i].contact};
    contact.deflects = order[i].rank < 3;
    contact.crosses = order[i].rank == 0;
    needed[i] = prepare(contact, moves);
  });
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (needed[i] == 0) continue;
    for (const std::uint32_t node : std::span(next_[i].nodes).first(next_[i].count))
      stiffness_scales_[node] = std::max(stiffness_scales_[node], needed[i]);
  }
  parallel_chunks(order.size(), kContactsInATask, [&](std::size_t /*chunk*/, std::size_t begin, std::size_t end) {
    warm_start(std::span(next_).subspan(begin, end - begin), moves);
  });
  active_.swap(next_);
}

void ContactForces::warm_start(std::span<ActiveContact> contacts, std::span<const Vec3> moves) const {
  std::size_t at_cached = first_at(cache_, place_of(contacts[0])), at_active = first_at(active_, place_of(contacts[0]));
  for (ActiveContact& contact : contacts) {
    const CachedPointContact* cached = find_place(cache_, at_cached, place_of(contact));
    const ActiveContact* last = find_place(active_, at_active, place_of(contact));
    if (cached != nullptr) {
      contact.start_friction = reject(cached->friction, contact.normal);
      contact.was_stuck = cached->sticks;
    }
    contact.stiffness = stiffness_of(contact);
    if (last != nullptr)
      contact.multiplier = std::max(0.0, last->push - contact.stiffness * (contact.allowed - contact.target) / 2);
    // The first solve takes it that what bore a load still does, whatever the noise in the iterate says.
    const bool was_loaded = cached != nullptr && solves_ == 0;
    const double push = contact.push_at(contact.depth(moves));
    contact.pushes = was_loaded || push > 0;
    const bool lingers = last != nullptr && solves_ >= kFreeSolves;
    contact.hessian_share = contact.pushes ? 1 : lingers ? last->hessian_share * kHessianShareKept : 0;
    contact.push = last != nullptr ? last->push : 0;
    if (last != nullptr || was_loaded) {
      contact.load = last != nullptr ? last->load : cached->load;
    } else {
      const double around = weighted_mean(contact, [&](std::uint32_t node) { return loads_[node]; });
      contact.load = std::clamp(push, 0.0, around);
    }
  }
}

// A sliding contact takes the secant stiffness of its present force. That overstates it, and so never overshoots.
ContactForces::Friction ContactForces::friction_of(const ActiveContact& contact, const Vec3& move, double stiffness) {
  const double bound = contact.load * (contact.was_stuck ? contact.static_friction : contact.friction);
  if (bound == 0) return {.sticks = false};
  const Vec3 pull = contact.start_friction + reject(move - contact.carried, contact.normal) * stiffness;
  const double size = length(pull);
  if (size <= bound) return {pull, stiffness};
  return {pull * (bound / size), stiffness * bound / size, false};
}

void ContactForces::add_terms(std::span<const Vec3> moves, NodeSystem& system) const {
  for (const ActiveContact& contact : active_) {
    if (!contact.pushes && contact.hessian_share == 0 && contact.load == 0) continue;
    const Vec3 move = contact.relative_move(moves);
    const double push = contact.pushes ? contact.push_at(contact.unmoved_depth - dot(contact.normal, move)) : 0;
    const double hessian_share = contact.hessian_share * contact.stiffness;
    const Friction tangential = friction_of(contact, move, contact.stiffness);
    const Vec3 gradient = tangential.force - contact.normal * push;
    for (std::uint32_t i = 0; i < contact.count; ++i)
      system.gradient[contact.nodes[i]] += gradient * contact.weights[i];
    if (contact.body_node != kNone) {
      system.gradient[contact.body_node] -= gradient;
      system.gradient[contact.body_node + 1] -= cross(contact.arm, gradient);
    }
    const Mat3 block = plus_diagonal(outer(contact.normal * (hessian_share - tangential.stiffness), contact.normal),
                                     tangential.stiffness);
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

double ContactForces::update_loads(std::span<const Vec3> moves, double weight, bool is_whole_step) {
  ++solves_;
  if (!is_whole_step) return kInfinity;
  std::ranges::fill(loads_, 0);
  std::vector<double> stiffness_scales = stiffness_scales_;
  double change = 0;
  for (ActiveContact& contact : active_) {
    const Vec3 move = contact.relative_move(moves);
    const double depth = contact.unmoved_depth - dot(contact.normal, move);
    contact.push = contact.pushes ? std::max(contact.push_at(depth), 0.0) : 0;
    for (std::uint32_t i = 0; i < contact.count && contact.pushes; ++i) pressed_[contact.nodes[i]] = 1;
    if (contact.push == 0 && contact.load == 0) continue;
    change -= length(friction_of(contact, move, contact.stiffness).force);
    weight += contact.load += (contact.push - contact.load) * (solves_ > kFreeSolves ? 0.5 : 1);
    change += length(friction_of(contact, move, contact.stiffness).force);
    const double needed =
        contact.stiffness * std::clamp(2 * (depth - contact.target) / (contact.allowed - contact.target), 2.0, 4.0);
    for (std::uint32_t i = 0; i < contact.count; ++i) {
      const std::uint32_t node = contact.nodes[i];
      loads_[node] += contact.load * std::abs(contact.weights[i]);
      if (contact.pushes && depth > contact.allowed)
        stiffness_scales[node] = std::max(stiffness_scales[node], bounded_scale(node, needed / least_stiffness(node)));
    }
  }
  stiffness_scales_ = std::move(stiffness_scales);
  return std::abs(change) / weight;
}

bool ContactForces::are_safe(std::span<const Vec3> moves) const {
  return std::ranges::none_of(active_, [&](const ActiveContact& c) { return c.crosses || c.depth(moves) > c.allowed; });
}

// The stiffness changes only when the depth is well away from the usual, since one that followed it would oscillate.
void ContactForces::finish(std::span<const Vec3> moves) {
  for (Deformable* deformable : layout_.deformables) {
    deformable->state.contact_cache.clear();
    deformable->state.overlap = deformable->state.contact_energy = 0;
  }
  std::vector<double> changes(stiffness_scales_.size(), 1 / (1 + kStiffnessFading * dt_));
  for (const ActiveContact& contact : active_) {
    DeformableState& state = layout_.deformable_at(contact.nodes[0]).state;
    const double depth = contact.depth(moves), usual = usual_depth(contact);
    state.overlap = std::max(state.overlap, depth - contact.padding);
    if (contact.load == 0) continue;
    state.contact_energy += contact.load * std::clamp(depth, 0.0, 2 * usual) / 2;  // what is deeper is not sprung
    const Friction tangential = friction_of(contact, contact.relative_move(moves), contact.stiffness);
    state.contact_cache.push_back(
        {layout_.own(contact.nodes[0]), contact.key, contact.load, tangential.force, tangential.sticks});
    if (depth < usual / 8) continue;
    for (std::uint32_t i = 0; i < contact.count; ++i) {
      double& change = changes[contact.nodes[i]];
      change = std::max(change, depth > usual && depth > 0.99 * contact.start_depth ? 2.0 : 1.0);
    }
  }
  for (std::uint32_t node = 0; node < layout_.nodes(); ++node) {
    DeformableState& state = layout_.deformable_at(node).state;
    state.stiffness_scales[layout_.own(node)] = bounded_scale(node, stiffness_scales_[node] * changes[node]);
    state.loads[layout_.own(node)] = loads_[node];
  }
}

}  // namespace kiln
