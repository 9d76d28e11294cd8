#include "core/deformable/pins.h"

#include "core/scene/pin_goals.h"

namespace kiln {
namespace {

// Times the stiffness between neighbouring points. Chosen as a trade between the drift of a pin and the conditioning of
// the solve, which pins on what can move harm more. One with slack comes and goes between iterations.
constexpr double kFixedPinStiffness = 300, kBodyPinStiffness = 30, kSlackPinStiffness = 1;

// Where the description's point is among the pin's, or kNone.
std::uint32_t place_in_pin(const Pin& pin, std::uint32_t point) {
  const auto found = std::ranges::lower_bound(pin.points, point);
  return found != pin.points.end() && *found == point ? found - pin.points.begin() : kNone;
}

}  // namespace

bool pins_change(const Deformable& deformable, const PinGuide& guide, double from, double to) {
  const auto moves = [&](const BoneGoals::Bone& bone) {
    return pose_between(bone.keys, from) != pose_between(bone.keys, to);
  };
  return std::ranges::any_of(deformable.description.pins, [&](const Pin& pin) {
    const auto* skinned = std::get_if<BoneGoals>(&pin.goals);
    return pin.release_time >= from - (to - from) &&
           (pin.release_time <= to || guide.keyed(pin, from) != guide.keyed(pin, to) ||
            (skinned != nullptr && std::ranges::any_of(skinned->bones, moves)));
  });
}

std::uint32_t Pins::carrier_of(BodyId id, const PinGuide& guide, std::span<const NearBody> bodies) {
  const Pose& placed = guide.placed.at(id);
  const auto body = std::ranges::lower_bound(bodies, id, {}, &NearBody::body);
  if (body == bodies.end() || body->body != id) {
    carriers_.push_back({nullptr, placed, placed, placed});
  } else if (const auto known = std::ranges::find(carriers_, &*body, &Carrier::body); known != carriers_.end()) {
    return known - carriers_.begin();
  } else {
    carriers_.push_back({&*body, placed, body->from, body->to});
  }
  return carriers_.size() - 1;
}

// False if one of them has left the scene.
bool Pins::find_carriers(Hold& hold, const PinGuide& guide, std::span<const NearBody> bodies) {
  const Pin& pin = hold.pin;
  const auto* stitches = std::get_if<Stitches>(&pin.goals);
  bool has_gone =
      stitches != nullptr && std::ranges::count(layout_.deformables, stitches->item, &Deformable::index) == 0;
  const auto add_body = [&](BodyId id) {
    hold.carriers.push_back(carrier_of(id, guide, bodies));
    has_gone = has_gone || (carriers_[hold.carriers.back()].body == nullptr &&
                            hold.start >= layout_.deformables[hold.slot]->scene.bodies[id].appear_time);
  };
  if (const auto* skinned = std::get_if<BoneGoals>(&pin.goals)) {
    for (const auto& [body, keys] : skinned->bones) {
      add_body(body);
      hold.bones.push_back({pose_between(keys, 0), pose_between(keys, hold.start), pose_between(keys, hold.end)});
    }
  } else if (pin.body != kNone) {
    add_body(pin.body);
  } else {
    hold.carriers.push_back(carriers_.size());
    carriers_.push_back({nullptr, guide.keyed(pin, 0), guide.keyed(pin, hold.start), guide.keyed(pin, hold.end)});
  }
  return !has_gone;
}

void Pins::add_anchors(const Hold& hold, std::size_t index) {
  const auto first = static_cast<std::ptrdiff_t>(anchors_.size());
  const auto add = [&](std::uint32_t carrier, double weight, const Vec3& from, const Vec3& to) {
    const Pose& placed = carriers_[carrier].placed;
    const Anchor own{carrier, kNone, weight, to_local(placed, from), to_local(placed, to)};
    const auto same = std::ranges::find(anchors_.begin() + first, anchors_.end(), carrier, &Anchor::carrier);
    if (same == anchors_.end()) return anchors_.push_back(own);
    same->weight += weight;
    same->from += (own.from - same->from) * (weight / same->weight);
    same->to += (own.to - same->to) * (weight / same->weight);
  };
  if (const auto* surface = std::get_if<SurfaceGoals>(&hold.pin.goals)) {
    add(hold.carriers[0], 1, goal_at(*surface, index, hold.start).position,
        goal_at(*surface, index, hold.end).position);
  } else if (const auto* skinned = std::get_if<BoneGoals>(&hold.pin.goals)) {
    for (const auto& [bone, weight, anchor] : skinned->shares[index])
      add(hold.carriers[bone], weight, to_parent(hold.bones[bone][1], anchor), to_parent(hold.bones[bone][2], anchor));
  } else if (const auto* stitches = std::get_if<Stitches>(&hold.pin.goals)) {
    const auto other = std::ranges::find(layout_.deformables, stitches->item, &Deformable::index);
    const std::uint32_t first_node = layout_.firsts[other - layout_.deformables.begin()];
    const auto& [points, weights] = stitches->places[index];
    for (std::size_t k = 0; k < points.size(); ++k) {
      if (weights[k] != 0) anchors_.push_back({kNone, first_node + points[k], weights[k]});
    }
  } else {
    const Vec3& place = layout_.deformables[hold.slot]->first_place(hold.pin.points[index]);
    add(hold.carriers[0], 1, place, place);
  }
}

void Pins::add_tie(const Hold& hold, std::size_t index, std::uint32_t point, Paths& paths) {
  const Deformable& deformable = *layout_.deformables[hold.slot];
  const Pin& pin = hold.pin;
  Tie tie{.node = layout_.firsts[hold.slot] + point,
          .first = static_cast<std::uint32_t>(anchors_.size()),
          .is_firm = pin.is_firm(),
          .slack = pin.slack.empty() ? 0 : pin.slack[index],
          .damping = pin.damping};
  add_anchors(hold, index);
  tie.end = anchors_.size();

  Vec3 start_goal;
  bool goal_gives = false;
  for (const Anchor& anchor : anchors_of(tie)) {
    const bool is_node = anchor.carrier == kNone;
    start_goal +=
        (is_node ? paths.from[anchor.node] : to_parent(carriers_[anchor.carrier].from, anchor.from)) * anchor.weight;
    goal_gives = goal_gives || is_node || carriers_[anchor.carrier].node() != kNone;
  }
  tie.start_gap = paths.from[tie.node] - start_goal;
  const double factor = tie.slack > 0 ? kSlackPinStiffness : goal_gives ? kBodyPinStiffness : kFixedPinStiffness;
  tie.stiffness = std::min(pin.stiffness, factor * (deformable.elastics[0]->link_stiffness(deformable.state) +
                                                    deformable.masses[point] / square(paths.dt)));
  if (tie.is_firm && goal_gives) {
    // What presses on a pinned point must not wind the pin up like a spring, so it yields no more than the contact.
    const double pressed = deformable.state.stiffness_scales[point] - 1;
    tie.damping += kBodyPinStiffness * pressed * deformable.masses[point] / paths.dt;
  }
  if (tie.is_firm) paths.moves[tie.node] = goal_of(tie, paths, paths.moves) - start_goal;
  ties_.push_back(tie);
}

// A clamp bends over the half of a segment that is between it and the segment's frame.
void Pins::add_clamps(const Hold& hold) {
  const Deformable& deformable = *layout_.deformables[hold.slot];
  const auto* rope = std::get_if<Rope>(&deformable.description.form);
  if (rope == nullptr || !hold.pin.clamps) return;
  const Vec3 stiffness{rope->bend_stiffness, rope->bend_stiffness, rope->twist_stiffness};
  for (std::uint32_t s = 0; s < deformable.segments.size(); ++s) {
    for (const std::uint32_t end : {deformable.segments[s].from, deformable.segments[s].from + 1}) {
      const std::uint32_t index = place_in_pin(hold.pin, end);
      if (index == kNone) continue;
      std::uint32_t carrier = hold.carriers[0];
      Quat turn;  // of the goal within its carrier, since time 0
      if (const auto* surface = std::get_if<SurfaceGoals>(&hold.pin.goals)) {
        turn = goal_at(*surface, index, hold.end).rotation * conjugate(goal_at(*surface, index, 0).rotation);
      } else if (const auto* skinned = std::get_if<BoneGoals>(&hold.pin.goals)) {
        const std::uint32_t bone = skinned->shares[index][0].bone;
        carrier = hold.carriers[bone];
        turn = hold.bones[bone][2].rotation * conjugate(hold.bones[bone][0].rotation);
      }
      clamps_.push_back({layout_.firsts[hold.slot] + deformable.points() + s, carrier,
                         conjugate(carriers_[carrier].placed.rotation) * turn * deformable.first_frames[s],
                         stiffness * (2 / deformable.segments[s].length)});
    }
  }
}

void Pins::begin(const PinGuide& guide, std::span<const NearBody> bodies, double start, Paths& paths) {
  carriers_.clear();
  anchors_.clear();
  ties_.clear();
  clamps_.clear();
  for (std::uint32_t slot = 0; slot < layout_.deformables.size(); ++slot) {
    Deformable& deformable = *layout_.deformables[slot];
    const std::vector<Pin>& pins = deformable.description.pins;
    for (std::size_t p = 0; p < pins.size(); ++p) {
      Hold hold{pins[p], slot, start, start + paths.dt};
      deformable.holding[p] = start + paths.dt / 2 < pins[p].release_time && find_carriers(hold, guide, bodies);
      if (!deformable.holding[p]) continue;
      add_clamps(hold);
      for (std::size_t index = 0; index < pins[p].points.size(); ++index)
        add_tie(hold, index, pins[p].points[index], paths);
      for (std::uint32_t torn = deformable.description.points.size(); torn < deformable.points(); ++torn) {
        const std::uint32_t index = place_in_pin(pins[p], deformable.origins[torn]);
        if (index != kNone) add_tie(hold, index, torn, paths);
      }
    }
  }
}

bool Pins::holds(const NearBody& body) const {
  return std::ranges::any_of(anchors_, [&](const Anchor& anchor) {
    return anchor.carrier != kNone && carriers_[anchor.carrier].body == &body;
  });
}

}  // namespace kiln
