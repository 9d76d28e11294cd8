#include "core/rigid/contact/impact_reach.h"

#include <utility>

namespace kiln {
namespace {

// A face lands as a whole. Taken a corner at a time, a tilt that is only rounding would send the body spinning.
bool lands_with_its_pair(const IslandPair& pair, const Contact& contact) {
  const PairScale& scale = pair.state->scale;
  return contact.gap <= scale.graze_depth && pair.set->lowest_gap <= 2 * scale.dead_band;
}

Vec3 relative_motion_in(const IslandPair& pair, const Contact& contact, std::span<const Twist> by_node) {
  return relative_motion(pair, contact, [&](std::uint32_t node) { return by_node[node]; });
}

double opening_at_start(const Island& island, const IslandPair& pair, const Contact& contact) {
  const auto velocity = [&](std::uint32_t node) { return island.bodies[node].motion.velocity; };
  return dot(contact.normal, imposed_velocity(pair, contact) + relative_motion(pair, contact, velocity));
}

}  // namespace

void ImpactReach::begin(const Island& island, ImpactKinds kinds, std::span<const Twist> accelerations,
                        std::span<const Twist> shifts) {
  links_.index(island);
  kinds_ = kinds;
  accelerations_ = accelerations;
  shifts_ = shifts;
  round_ = 0;
  links_reached_ = 0;
  first_speed_ = 0;
  for (auto* rounds : {&pair_seen_in_, &pair_struck_in_, &pair_taken_in_}) rounds->assign(island.pairs.size(), 0);
  joint_taken_in_.assign(island.joints.size(), 0);
  node_taken_in_.assign(island.size(), 0);
}

void ImpactReach::begin_slice(const Island& island, double from, double to) {
  from_ = from;
  to_ = to;
  looks_everywhere_ = true;
  times_.assign(island.size(), from);
}

void ImpactReach::note_new_pairs(const Island& island) {
  links_.index(island);
  for (auto* rounds : {&pair_seen_in_, &pair_struck_in_, &pair_taken_in_}) rounds->resize(island.pairs.size());
}

Twist ImpactReach::velocity_of(const Island& island, std::uint32_t node) const {
  const Twist& at_start = island.bodies[node].motion.velocity;
  return to_ > 0 ? at_start + accelerations_[node] * times_[node] : at_start;
}

// An impact's echoes are followed down to a thousandth of it, or as long as they would bounce under gravity.
bool ImpactReach::is_struck(const Island& island, const IslandPair& pair, const Contact& contact, double speed) const {
  return speed > std::min(first_speed_ / 1000, island.model->bounce_speed) && is_impact(island, pair, contact, speed);
}

// When the contact touches, counting from the last impact of either body, and how fast it closes then. The time is
// infinite if that is not within the slice.
Meeting ImpactReach::meeting_in_slice(const Island& island, const IslandPair& pair, const Contact& contact) const {
  if (to_ == 0) {
    const bool touches = is_touching(pair, contact) || lands_with_its_pair(pair, contact);
    return touches ? Meeting{0, -opening_at_start(island, pair, contact)} : Meeting{};
  }
  const auto time_of_end = [&](std::uint32_t node) { return node == kNone ? from_ : times_[node]; };
  const double now = std::max(time_of_end(pair.node_a), time_of_end(pair.node_b));
  const double first_opening = opening_at_start(island, pair, contact);
  const double gain = dot(contact.normal, relative_motion_in(pair, contact, accelerations_));
  const double opening = first_opening + gain * now;
  const double gap = contact.gap + dot(contact.normal, relative_motion_in(pair, contact, shifts_)) +
                     (first_opening + opening) * now / 2;
  const PairScale& scale = pair.state->scale;
  if (gap <= (contact.is_loaded() ? scale.graze_depth : 2 * scale.dead_band)) return {now, -opening};
  const Meeting later = meeting_of(gap, opening, gain + dot(contact.normal, contact.bend));
  return now + later.time <= to_ ? Meeting{now + later.time, -opening - gain * later.time} : Meeting{};
}

ImpactReach::Closing ImpactReach::closing_of(const Island& island, const IslandPair& pair,
                                             const Contact& contact) const {
  const auto velocity = [&](std::uint32_t node) { return velocity_of(island, node); };
  const double speed = -dot(contact.normal, imposed_velocity(pair, contact) + relative_motion(pair, contact, velocity));
  const bool touching = meeting_in_slice(island, pair, contact).time < kInfinity;
  return {speed, touching, touching && is_struck(island, pair, contact, speed)};
}

void ImpactReach::look_at(const Island& island, std::uint32_t p) {
  const IslandPair& pair = island.pairs[p];
  if (!has_kind(pair, kinds_) || std::exchange(pair_seen_in_[p], round_) == round_) return;
  double first = kInfinity;
  for (const Contact& contact : pair.contacts()) {
    const Meeting meeting = meeting_in_slice(island, pair, contact);
    if (meeting.time == kInfinity || !is_struck(island, pair, contact, meeting.speed)) continue;
    first = std::min(first, meeting.time);
    fastest_ = std::max(fastest_, meeting.speed);
  }
  if (first == kInfinity) return;
  struck_.push_back({first, p});
  pair_struck_in_[p] = round_;
}

// Returns whether the link is new to this round.
bool ImpactReach::take(std::uint32_t& taken_in) {
  if (taken_in == 0) ++links_reached_;
  return std::exchange(taken_in, round_) != round_;
}

void ImpactReach::spread(const Island& island, const Struck& first) {
  const auto take_node = [&](std::uint32_t node) {
    node_taken_in_[node] = round_;
    nodes_.push_back(node);
    times_[node] = first.time;
  };
  const auto take_ends = [&](const auto& link) {
    for (const std::uint32_t node : {link.node_a, link.node_b}) {
      if (node == kNone || node_taken_in_[node] == round_) continue;
      const IslandCluster* cluster = island.cluster_at(node);
      if (cluster == nullptr || cluster->is_held) {
        take_node(node);
      } else {
        std::ranges::for_each(cluster->nodes, take_node);
      }
    }
  };
  std::size_t next = nodes_.size();
  for (take_ends(island.pairs[first.pair]); next < nodes_.size(); ++next) {
    if (island.rigid_body_of(nodes_[next]) == kNone) continue;
    for (const std::uint32_t p : links_.pairs_at(nodes_[next])) {
      const IslandPair& pair = island.pairs[p];
      if (pair_taken_in_[p] == round_) continue;
      const auto touches = [&](const Contact& contact) {
        return meeting_in_slice(island, pair, contact).time < kInfinity;
      };
      // A bouncy pair that is not closing yet waits for its turn, as the balls of a cradle do.
      if (pair_struck_in_[p] != round_ && (pair.bouncy || std::ranges::none_of(pair.contacts(), touches))) continue;
      take(pair_taken_in_[p]);
      pairs_.push_back(p);
      take_ends(pair);
    }
    for (const std::uint32_t j : links_.joints_at(nodes_[next])) {
      if (island.joints[j].state.broken || !take(joint_taken_in_[j])) continue;
      joints_.push_back(j);
      take_ends(island.joints[j]);
    }
  }
}

bool ImpactReach::find_round(const Island& island) {
  ++round_;
  struck_.clear();
  fastest_ = 0;
  if (std::exchange(looks_everywhere_, false)) {
    for (std::uint32_t p = 0; p < island.pairs.size(); ++p) look_at(island, p);
  } else {
    for (const std::uint32_t node : nodes_) {
      for (const std::uint32_t p : links_.pairs_at(node)) look_at(island, p);
    }
  }
  if (first_speed_ == 0) first_speed_ = fastest_;
  std::ranges::sort(struck_, {}, [](const Struck& struck) { return std::pair(struck.time, struck.pair); });
  for (auto* list : {&nodes_, &pairs_, &joints_}) list->clear();
  for (const Struck& struck : struck_) spread(island, struck);
  std::ranges::sort(pairs_);
  std::ranges::sort(joints_);
  return !pairs_.empty();
}

}  // namespace kiln
