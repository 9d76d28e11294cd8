// The bodies and the surfaces of deformables near a liquid, through one step. They have already taken that step, so
// each follows its known path, and a dynamic body deviates by whatever the liquid does that its step did not assume.
//
// The liquid cannot see the contacts and joints that hold a body, and meets their force only a step late. A light body
// that holds back much liquid would shake for that, which is the added-mass instability. So its mass is scaled up
// against any change of the liquid's force. The rest reaches it later, so momentum and steady loads stay exact.
#pragma once

#include <map>

#include "core/liquid/boundary/collider_piece.h"
#include "core/scene/liquids.h"
#include "core/subsystem/subsystem.h"

namespace kiln::liquid {

// What the liquid knows of a dynamic body at the end of a step.
struct BodyMemory {
  Pose pose;
  Vec3 coasting;          // the velocity that it would keep, with no force on it
  double added_mass = 0;  // over its own
  double mass_scale = 1;
  Twist owed;  // the velocity that kicks have given it, and that it has yet to get
  Twist push;  // the acceleration by which it gets that, until the next kick
};

using BodyMemories = std::map<BodyId, BodyMemory>;

// The two ends of a drift.
enum class Moment : std::uint8_t { kStart, kEnd };

struct Solid {
  Obstacle obstacle;
  BodyMemory memory;
  Twist path_velocity;  // that takes it from one end of the step to the other
  Twist gained;         // the velocity that the liquid has given it in this step
  Twist deviation;      // the move off its path so far
  Twist lag;            // from where its path starts to where the liquid last saw it; made up over the step
  Mat3 inverse_inertia;
  double vertex_speed = 0;  // the greatest, if it deforms
  double friction = 0;      // of its material
  std::vector<bool> meets;  // by liquid

  std::array<Vec3, 2> positions;  // by Moment
  std::array<Mat3, 2> axes;
  Twist velocity;  // in the drift; or during a kick, as it is expected to be in the interval

  bool is_dynamic() const { return obstacle.mass > 0; }
  bool is_deformable() const { return !obstacle.point_masses.empty(); }

  // The change of its velocity, for an impulse about its centre of mass.
  Twist response_to(const Twist& impulse) const {
    return {impulse.linear / obstacle.mass, inverse_inertia * impulse.angular};
  }
};

class Solids {
 public:
  using Finder = std::function<std::vector<Obstacle>(const Aabb&)>;

  // `last_seen` is what `seen` gave at the end of the last step. The scene must outlive them.
  Solids(const SceneDescription& scene, Finder finder, double dt, BodyMemories last_seen);

  // Makes sure that all which may reach into the box are known. Those that were known keep their indices.
  void cover(const Aabb& box);

  // Of any surface in the box that was last covered.
  double top_speed() const;
  double farthest_move() const;  // in the drift

  // Around a kick, whose impulses the bodies get over the interval until the next.
  void expect_kick(double interval);
  double mass_scale_of(std::size_t solid) const;
  // The change of its velocity in that interval, if the liquid let go of it and only paid what it owes.
  Twist lapse_of(std::size_t solid) const;
  void owe(BodyId body, const Twist& velocity);
  void take_kick(std::size_t solid, const Twist& impulse, double added_mass);

  // Around a drift, which begins where the last one ended.
  void aim(double length);
  void arrive();
  // Of a particle that the body has stopped.
  void take_impact(std::size_t solid, const Twist& impulse);

  // Those that may be within the box at the start of the drift.
  std::vector<std::uint32_t> near(const Aabb& box) const;

  double step_length() const { return dt_; }
  std::size_t size() const { return solids_.size(); }
  const Solid& operator[](std::size_t solid) const { return solids_[solid]; }

  // Those that may touch the box at the start of the drift.
  void find_pieces(const Aabb& box, std::vector<Piece>& pieces) const;
  Piece piece_at(Moment moment, std::uint32_t solid, std::uint32_t index) const;

  // Of a point of a piece's surface.
  Vec3 velocity_at(const Piece& piece, const Vec3& point, const Vec3& normal) const;
  const Triangle& corners_of(const Piece& triangle) const;

  std::vector<Reaction> reactions() const;
  BodyMemories seen() const;

 private:
  void add(const Obstacle& obstacle);
  void recall(Solid& solid, const BodyMemory& seen) const;
  Twist velocity_of(const Solid& solid) const;
  void place(Solid& solid, Moment moment) const;
  void index_bounds();
  Pose pose_of(const Solid& solid, double time) const;
  double time_of(Moment moment) const { return moment == Moment::kStart ? start_ : end_; }
  double surface_speed(const Solid& solid, const Twist& velocity) const;

  const SceneDescription* scene_;
  Finder finder_;
  double dt_;
  BodyMemories last_seen_;
  double start_ = 0, end_ = 0;  // of the drift, from the start of the step
  double interval_ = 0;         // of the kick
  Aabb searched_, covered_;
  std::vector<Solid> solids_;
  std::vector<std::uint32_t> bounded_, unbounded_;  // those with pieces in a tree, and those with planes
  Bvh tree_;                                        // over bounded_
};

}  // namespace kiln::liquid
