// Pins are penalty springs, much stiffer than what they hold unless the scene makes them soft. Each ties a point to a
// goal, which is a weighted sum of points of bodies or of another deformable. Those feel its pull.
#pragma once

#include <functional>
#include <map>

#include "core/deformable/island_layout.h"
#include "core/deformable/linear/node_system.h"

namespace kiln {

// Where the frames that carry pins are, unless a body that is present says otherwise.
struct PinGuide {
  std::function<Pose(const Pin& pin, double time)> keyed;  // that of a pin with no body
  std::map<BodyId, Pose> placed;                           // the principal frames of bodies, at time 0
};

// Whether any pin of the deformable lets go or moves by its keys between the times.
bool pins_change(const Deformable& deformable, const PinGuide& guide, double from, double to);

// A rope that is pinned to the middle of a beam runs through the beam. This lists the points that start inside a body
// and are joined to a pin there, so that they never collide with that body.
void find_buried_points(Deformable& deformable, std::span<const NearBody> bodies);

// Whether features of two deformables are both at a place where one is pinned to the other.
bool lie_on_a_seam(const IslandLayout& layout, const Tetrahedron& nodes);

class Pins {
 public:
  explicit Pins(const IslandLayout& layout) : layout_(layout) {}

  // Also moves the pinned points of the iterate along with their pins. The bodies are by rising id.
  void begin(const PinGuide& guide, std::span<const NearBody> bodies, double start, Paths& paths);

  // After all other terms, from which it reads the forces on the pins.
  void add_terms(const Paths& paths, NodeSystem& system);

  bool holds(const NearBody& body) const;
  const std::vector<Vec3>& forces() const { return forces_; }  // by slot

 private:
  struct Carrier {
    const NearBody* body = nullptr;
    Pose placed, from, to;  // at time 0, and at the ends of the step

    Pose end_pose(std::span<const Vec3> moves) const { return body != nullptr ? body->end_pose(moves) : to; }
    std::uint32_t node() const { return body != nullptr ? body->node : kNone; }
  };
  // One term of a goal: a point of a carrier, or with none a node.
  struct Anchor {
    std::uint32_t carrier = kNone, node = kNone;
    double weight = 1;
    Vec3 from, to;  // in the carrier's frame, at the ends of the step
  };
  struct Tie {
    std::uint32_t node = 0;
    std::uint32_t first = 0, end = 0;  // its anchors, of which no two have one carrier
    bool is_firm = false;
    double slack = 0, stiffness = 0, damping = 0;
    Vec3 start_gap;  // from the goal to the point
  };
  struct Clamp {
    std::uint32_t node = 0, carrier = 0;
    Quat frame;  // in the carrier's
    Vec3 stiffness;
  };
  // A pin during one step.
  struct Hold {
    const Pin& pin;
    std::uint32_t slot = 0;
    double start = 0, end = 0;
    std::vector<std::uint32_t> carriers;     // of each bone, or the only one
    std::vector<std::array<Pose, 3>> bones;  // at time 0, and at the ends of the step
  };

  std::uint32_t carrier_of(BodyId id, const PinGuide& guide, std::span<const NearBody> bodies);
  bool find_carriers(Hold& hold, const PinGuide& guide, std::span<const NearBody> bodies);
  void add_anchors(const Hold& hold, std::size_t index);
  void add_tie(const Hold& hold, std::size_t index, std::uint32_t point, Paths& paths);
  void add_clamps(const Hold& hold);

  // In pin_terms.cpp.
  std::span<const Anchor> anchors_of(const Tie& tie) const { return {&anchors_[tie.first], tie.end - tie.first}; }
  Vec3 goal_of(const Tie& tie, const Paths& paths, std::span<const Vec3> moves) const;
  void add_tie_terms(const Tie& tie, const Paths& paths, NodeSystem& system);
  void add_tie_blocks(const Tie& tie, const Paths& paths, const Mat3& stiffness, const Vec3& pull, NodeSystem& system);

  const IslandLayout& layout_;
  std::vector<Carrier> carriers_;
  std::vector<Anchor> anchors_;
  std::vector<Tie> ties_;
  std::vector<Clamp> clamps_;
  std::vector<Vec3> forces_;
  std::vector<std::pair<std::uint32_t, Mat3>> jacobians_;  // of one tie's gap, by node
};

}  // namespace kiln
