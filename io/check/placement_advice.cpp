#include <set>

#include "core/build/deformables/facts.h"
#include "core/geometry/shape_extent.h"
#include "core/mesh/containment.h"
#include "core/text/text.h"
#include "core/world/initial_contacts.h"
#include "io/check/advice.h"

namespace kiln {
namespace {

constexpr double kNoticeable = 1e-3;  // an overlap or a gap, as a share of the smaller body's size

bool can_collide(const BodyDescription& a, const BodyDescription& b) {
  return (a.type == BodyType::kDynamic || b.type == BodyType::kDynamic) && a.appear_time <= 0 && b.appear_time <= 0 &&
         (a.groups & b.collides_with) != 0 && (b.groups & a.collides_with) != 0;
}

class PlacementAdviser {
 public:
  PlacementAdviser(const SceneDescription& scene, std::vector<Advice>& advice)
      : scene_(scene), advice_(advice), touches_(survey_contacts(scene)), outlines_(scene.shapes.size()) {
    for (const Shape& shape : scene.shapes) shape_bounds_.push_back(bounds_of(shape));
    for (const JointDescription& joint : scene.joints) {
      if (!joint.collide) excused_.insert(std::minmax(joint.a, joint.b));
    }
    for (const auto& [a, b] : scene.passing_pairs) excused_.emplace(a, b);
  }

  void find_bodies_inside_solids() {
    std::vector<BodyId> finite, endless;
    std::vector<Aabb> boxes;
    for (BodyId id = 0; id < scene_.bodies.size(); ++id) {
      const BodyDescription& body = scene_.bodies[id];
      const auto is_plane = [](const Part& part) { return std::holds_alternative<Plane>(part.primitive); };
      if (std::ranges::any_of(scene_.shapes[body.shape].parts, is_plane)) {
        endless.push_back(id);
      } else {
        finite.push_back(id);
        boxes.push_back(transformed(shape_bounds_[body.shape], to_matrix(body.pose.rotation), body.pose.position));
      }
    }
    Bvh tree;
    tree.build(boxes);
    for (const BodyId inner : finite) {
      const Vec3 point = to_parent(scene_.bodies[inner].pose, outline_of(inner)[0]);
      for (const BodyId outer : endless) report_if_inside(inner, outer);
      tree.query([&](const Aabb& box) { return contains(box, point); },
                 [&](std::uint32_t item) { report_if_inside(inner, finite[item]); });
    }
  }

  void find_overlaps() {
    for (const Touch& touch : touches_) {
      if (-touch.gap <= tolerance_of(touch) || excused_.contains({touch.a, touch.b})) continue;
      const bool moves_b = stays_put(touch.a) >= stays_put(touch.b);
      const BodyId other = moves_b ? touch.a : touch.b;
      advice_.push_back({"overlap",
                         name_of(touch.a) + " and " + name_of(touch.b) + " overlap by " + rounded_text(-touch.gap) +
                             " " + symbol_of(scene_.unit) + " at the start; move " +
                             name_of(moves_b ? touch.b : touch.a) + " by " +
                             point_text(touch.normal * (moves_b ? -touch.gap : touch.gap)) +
                             (scene_.bodies[other].type == BodyType::kDynamic ? ", or the other the opposite way" : ""),
                         touch.a, touch.b});
    }
  }

  // Support spreads upward through contacts, and along springs and joints, from what is fixed.
  void find_unsupported_sleepers() {
    if (scene_.gravity == Vec3{} || !scene_.sleep_enabled) return;
    std::vector<std::vector<BodyId>> carried(scene_.bodies.size());
    for (const Touch& touch : touches_) {
      const double rise = -dot(touch.normal, normalized(scene_.gravity));
      if (touch.gap <= tolerance_of(touch) && std::abs(rise) > 0.01)
        carried[rise > 0 ? touch.a : touch.b].push_back(rise > 0 ? touch.b : touch.a);
    }
    std::vector<BodyId> pending;
    const auto link = [&](BodyId a, BodyId b) {
      if (b == kNone) return pending.push_back(a);
      carried[a].push_back(b);
      carried[b].push_back(a);
    };
    for (const SpringDescription& spring : scene_.springs) link(spring.a, spring.b);
    for (const JointDescription& joint : scene_.joints) link(joint.a, joint.b);
    for (const DeformableDescription& item : deformables_of(scene_)) {
      for (const Pin& pin : item.pins) {
        for_each_carrier(pin, [&](BodyId body) { pending.push_back(body); });
      }
    }
    for (BodyId id = 0; id < scene_.bodies.size(); ++id) {
      if (scene_.bodies[id].type != BodyType::kDynamic) pending.push_back(id);
    }
    std::vector<bool> supported(scene_.bodies.size());
    while (!pending.empty()) {
      const BodyId id = pending.back();
      pending.pop_back();
      if (supported[id]) continue;
      supported[id] = true;
      pending.insert(pending.end(), carried[id].begin(), carried[id].end());
    }
    for (BodyId id = 0; id < scene_.bodies.size(); ++id) {
      const BodyDescription& body = scene_.bodies[id];
      if (!body.asleep || supported[id] || body.wake_time < kInfinity || body.appear_time > 0) continue;
      advice_.push_back(
          {"unsupported_sleeper",
           name_of(id) + R"( is asleep with nothing to hold it up; remove "asleep", or let kiln settle place it)", id});
    }
  }

 private:
  std::string name_of(BodyId id) const { return in_quotes(scene_.bodies[id].name); }

  // Of two bodies, one would rather move that for which this is less: the loose one, or else the smaller.
  std::pair<bool, double> stays_put(BodyId id) const {
    const BodyDescription& body = scene_.bodies[id];
    return {body.type != BodyType::kDynamic, length(shape_bounds_[body.shape].size())};
  }

  double tolerance_of(const Touch& touch) const {
    const auto size_of = [&](BodyId id) {
      return length(shape_bounds_[scene_.bodies[id].shape].size());
    };  // infinite for a plane
    return kNoticeable * std::min(size_of(touch.a), size_of(touch.b));
  }

  const std::vector<Vec3>& outline_of(BodyId id) {
    const std::uint32_t shape = scene_.bodies[id].shape;
    if (outlines_[shape].empty()) outlines_[shape] = outline_points(scene_.shapes[shape]);
    return outlines_[shape];
  }

  void report_if_inside(BodyId inner, BodyId outer) {
    const BodyDescription& solid = scene_.bodies[outer];
    if (inner == outer || !can_collide(scene_.bodies[inner], solid)) return;
    const Pose relative = inverse(solid.pose) * scene_.bodies[inner].pose;
    const auto is_within = [&](const Vec3& point) {
      const Vec3 local = to_parent(relative, point);
      return std::ranges::any_of(scene_.shapes[solid.shape].parts,
                                 [&](const Part& part) { return containment_.holds(part, local); });
    };
    if (!std::ranges::all_of(outline_of(inner), is_within) || !excused_.insert(std::minmax(inner, outer)).second)
      return;
    advice_.push_back({"inside_solid",
                       name_of(inner) + " starts inside the solid " + name_of(outer) +
                           R"(; move it out, or if that is a mesh meant to be hollow, give it "as": "soup")",
                       inner, outer});
  }

  const SceneDescription& scene_;
  std::vector<Advice>& advice_;
  std::vector<Touch> touches_;
  std::vector<Aabb> shape_bounds_;
  std::vector<std::vector<Vec3>> outlines_;  // by shape, as they are needed
  Containment containment_;
  std::set<std::pair<BodyId, BodyId>> excused_;  // pairs that are jointed, or have had their advice
};

}  // namespace

void advise_on_placement(const SceneDescription& scene, std::vector<Advice>& advice) {
  PlacementAdviser adviser(scene, advice);
  adviser.find_bodies_inside_solids();
  adviser.find_overlaps();
  adviser.find_unsupported_sleepers();
}

}  // namespace kiln
