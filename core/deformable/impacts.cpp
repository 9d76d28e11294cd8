#include "core/deformable/impacts.h"

#include <map>

namespace kiln {
namespace {

// These are chosen, so that cloth which flutters against a body makes one event and not hundreds.
constexpr double kPartedSeconds = 0.05;  // apart for this long, they can meet anew
constexpr double kLongestImpact = 0.1;   // s
constexpr double kEndingLoad = 0.1;      // of the peak
constexpr double kLeastSpeed = 0.05;     // of sqrt(g size), as between bodies

// All the contacts of a deformable with one other thing. The sums are weighted by load.
struct Pressing {
  double load = 0, speed = 0;
  Vec3 point, normal;
};

using Partners = std::tuple<std::uint32_t, BodyId, std::uint32_t>;  // a slot, and then a body or a deformable

std::map<Partners, Pressing> pressings_of(const IslandLayout& layout,
                                          std::span<const ContactForces::ActiveContact> contacts, const Paths& paths) {
  std::map<Partners, Pressing> pressings;
  for (const ContactForces::ActiveContact& contact : contacts) {
    if (contact.load == 0) continue;
    const std::uint32_t slot = layout.slots[contact.nodes[0]];
    std::uint32_t other = kNone;
    Vec3 point, velocity = contact.carried / -paths.dt;
    double share = 0;
    for (std::uint32_t i = 0; i < contact.count; ++i) {
      const std::uint32_t node = contact.nodes[i];
      velocity += layout.deformable_at(node).state.velocities[layout.own(node)] * contact.weights[i];
      if (layout.slots[node] != slot) {
        other = layout.deformable_at(node).index;
      } else {
        point += paths.to[node] * contact.weights[i];
        share += contact.weights[i];
      }
    }
    if (contact.body == kNone && other == kNone) continue;
    Pressing& pressing = pressings[{slot, contact.body, other}];
    pressing.load += contact.load;
    pressing.speed -= dot(velocity, contact.normal) * contact.load;
    pressing.point += point * (contact.load / share);
    pressing.normal -= contact.normal * std::copysign(contact.load, share);
  }
  return pressings;
}

DeformableTouch first_touch(const Deformable& deformable, const Partners& partners, const Pressing& pressing,
                            double start) {
  const auto [slot, body, other] = partners;
  DeformableTouch touch{body, other};
  const double speed = pressing.speed / pressing.load;
  if (speed < kLeastSpeed * std::sqrt(deformable.gravity * length(deformable.bounds.size()))) return touch;
  touch.impact = {.time = start,
                  .b = body,
                  .point = pressing.point / pressing.load,
                  .normal = normalized_or(pressing.normal, {}),
                  .speed = speed,
                  .deformable_a = deformable.index,
                  .deformable_b = other};
  return touch;
}

}  // namespace

void note_impacts(const IslandLayout& layout, std::span<const ContactForces::ActiveContact> contacts,
                  const Paths& paths, double memory, std::vector<Event>& events) {
  const std::map<Partners, Pressing> pressings = pressings_of(layout, contacts, paths);
  for (const auto& [partners, pressing] : pressings) {
    Deformable& deformable = *layout.deformables[std::get<0>(partners)];
    const auto is_known = [&, &key = partners](const DeformableTouch& touch) {
      return touch.body == std::get<1>(key) && touch.deformable == std::get<2>(key);
    };
    if (std::ranges::none_of(deformable.state.touches, is_known))
      deformable.state.touches.push_back(first_touch(deformable, partners, pressing, paths.start));
  }
  for (std::uint32_t slot = 0; slot < layout.deformables.size(); ++slot) {
    Deformable& deformable = *layout.deformables[slot];
    for (DeformableTouch& touch : deformable.state.touches) {
      const auto found = pressings.find({slot, touch.body, touch.deformable});
      const double load = found != pressings.end() ? found->second.load : 0;
      touch.parted_for = load > 0 ? 0 : touch.parted_for + paths.dt;
      if (touch.impact.speed == 0) continue;
      touch.load = (load + memory * touch.load) / (1 + memory);
      touch.impact.impulse += touch.load * paths.dt * metres_in(deformable.scene.unit);
      touch.peak_load = std::max(touch.peak_load, touch.load);
      if (load < kEndingLoad * touch.peak_load || paths.start > touch.impact.time + kLongestImpact)
        events.push_back(std::exchange(touch.impact, {}));
    }
    std::erase_if(deformable.state.touches,
                  [](const DeformableTouch& touch) { return touch.parted_for > kPartedSeconds; });
  }
}

}  // namespace kiln
