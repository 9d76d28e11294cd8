// A connected set of glued pieces, which is one rigid body until it splits. It never changes: a bond that breaks makes
// a new cluster. So copies of a state share it, and what it caches depends on nothing but its pieces and seams.
//
// Places and directions are those of time 0, with the pieces where the scene puts them.
#pragma once

#include "core/rigid/glue/cluster_state.h"
#include "core/rigid/model.h"

namespace kiln {

class ElasticFrame;

// A bond that breaks without splitting its cluster leaves a crack, which bears compression while it is closed.
enum class SeamKind : std::uint8_t { kBond, kClosedCrack, kOpenCrack };

// Where glue is or was.
struct Seam {
  std::uint32_t joint = 0;             // in the scene; beyond its joints, it counts the cluster's bearings
  std::uint32_t a = kNone, b = kNone;  // pieces; kNone for an end that is immovable
  SeamKind kind = SeamKind::kBond;
  double whole_until = 0;  // s: of a bond inside a chunk, infinite until that loses a bond; see whole_chunks.h
};

// A point at which a held piece rests on something immovable; see bearings.h.
struct BearingPoint {
  BodyId piece = kNone, support = kNone;
  Vec3 point, normal;  // out of the support
  double area = 0;
};

inline bool has_glue(const SceneDescription& scene) {
  return !scene.joints.empty() && scene.joints.back().type == JointType::kGlue;
}

// The body at the immovable end of a bond or a crack, or kNone.
inline BodyId anchor_of(const SceneDescription& scene, const Seam& seam) {
  if (seam.joint >= scene.joints.size()) return kNone;
  return seam.a == kNone ? scene.joints[seam.joint].a : seam.b == kNone ? scene.joints[seam.joint].b : kNone;
}

class Cluster {
 public:
  // The pieces are by rising id, and the bonds among the seams connect them, if need be through the anchors.
  Cluster(const RigidModel& model, std::span<const BodyId> pieces, std::vector<Seam> seams,
          std::span<const BearingPoint> bearings);
  ~Cluster();

  const RigidModel& model() const { return model_; }
  const Composite& whole() const { return whole_; }
  std::size_t size() const { return placed_.size(); }
  std::vector<BodyId> piece_ids() const;
  const Pose& placed(std::size_t piece) const { return placed_[piece]; }  // its principal frame
  std::span<const Seam> seams() const { return seams_; }                  // by rising joint
  std::span<const BearingPoint> bearings() const { return bearings_; }
  const JointDescription& joint_of(const Seam& seam) const;
  std::span<const std::uint32_t> bonds_at(std::uint32_t piece) const;  // seams
  // Each piece that has a bond or a crack with an anchor, and that anchor; rising.
  std::span<const std::pair<BodyId, BodyId>> footings() const { return footings_; }

  // The static and keyframed bodies that it is glued to, by rising id. It moves with the first.
  std::span<const BodyId> anchors() const { return anchors_; }

  // No load breaks a bond before this time.
  double holds_until(const Seam& seam) const { return std::max(seam.whole_until, joint_of(seam).cues.hold_until); }
  double all_hold_until() const { return all_hold_until_; }
  // The finite times at which its bonds cease to hold and let go, rising; and the last at which a chunk ceases to.
  std::span<const double> hold_ends() const { return hold_ends_; }
  std::span<const double> release_times() const { return release_times_; }
  double loosens_until() const { return loosens_until_; }

  // Inertia relief: takes from the loads of a free cluster all that only accelerates it, which leaves them in balance.
  void relieve(std::span<Wrench> loads) const;

  // About the most that the change from one set of loads to another can add to any bond's utilisation. It is far
  // cheaper than a solve.
  double greatest_effect(std::span<const Wrench> from, std::span<const Wrench> to) const;

  // Factorised when it is first asked for. One thread at a time may use a cluster.
  ElasticFrame& frame() const;

 private:
  void take_bearings(std::span<const BearingPoint> bearings);
  void weigh();
  void list_cues();
  void find_weakest_bonds() const;

  const RigidModel& model_;
  Composite whole_;
  std::vector<Pose> placed_;
  std::vector<Seam> seams_;
  std::vector<BodyId> anchors_;
  std::vector<std::pair<BodyId, BodyId>> footings_;
  std::vector<BearingPoint> bearings_;
  std::vector<JointDescription> bearing_joints_;
  double diameter_ = 0;
  std::vector<double> hold_ends_, release_times_;
  double all_hold_until_ = kInfinity, loosens_until_ = 0;
  mutable IndexLists bonds_;             // by piece
  mutable std::vector<double> weakest_;  // by piece: the least break_torque on its strongest path to the root
  mutable std::unique_ptr<ElasticFrame> frame_;
};

// The clusters that the bonds among the seams make of the pieces, each with its share of `loads`. A piece that has no
// bond is in none.
std::vector<ClusterState> clusters_among(const RigidModel& model, std::span<const BodyId> pieces,
                                         std::span<const Seam> seams, std::span<const Wrench> loads,
                                         std::span<const BearingPoint> bearings = {});

// On one of the pieces of a cluster, which may be null.
Wrench load_on(const ClusterState* cluster, BodyId piece);

// The wrench that gives a body this acceleration, or the impulse for this change of velocity.
inline Wrench times_inertia(const BodyInertia& inertia, const Quat& rotation, const Twist& rate) {
  return {rate.linear * inertia.mass, rotate(rotation, times(inertia.moments, unrotate(rotation, rate.angular)))};
}

inline Twist over_inertia(const BodyInertia& inertia, const Quat& rotation, const Wrench& load) {
  return {load.linear / inertia.mass, rotate(rotation, over(unrotate(rotation, load.angular), inertia.moments))};
}

// The same rigid motion, or the same load, told at another point.
inline Twist moved_by(const Twist& motion, const Vec3& arm) { return {motion.at(arm), motion.angular}; }
inline Wrench applied_at(const Wrench& load, const Vec3& arm) {
  return {load.linear, load.angular + cross(arm, load.linear)};
}

}  // namespace kiln
