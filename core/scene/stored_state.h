#pragma once

#include <vector>

#include "core/base/ids.h"
#include "core/geometry/flexible_mesh.h"
#include "core/math/pose.h"

namespace kiln {

struct StoredBody {
  BodyId body = kNone;
  Pose pose;  // of the pivot
  Vec3 velocity, angular_velocity;
  bool asleep = false;
  bool present = true;  // false for a body that left the kill bounds
};

// A loaded contact. With these a woken pile starts in balance, instead of having to find it again.
struct StoredContact {
  BodyId a = kNone, b = kNone;  // a < b
  std::uint32_t part_a = 0, part_b = 0;
  Vec3 anchor;  // where it is, in the principal frame of a
  Vec3 force;   // on b, along world axes
};

// What poses do not tell of a joint.
struct StoredJoint {
  std::uint32_t joint = 0;
  bool broken = false;
  Vec3 angles;  // with their whole turns
};

// All its lists but `points` may be empty.
struct StoredDeformable {
  std::uint32_t item = 0;                // into DeformableScene::items
  std::vector<Vec3> points, velocities;  // those that are simulated, and one more for each split
  std::vector<Split> splits;
  std::vector<Quat> frames;         // of a rope, by segment
  std::vector<Mat3> plastic_forms;  // of a soft body that has yielded: by tetrahedron, then perhaps by cell
  bool asleep = false;
};

struct StoredLiquid {
  std::uint32_t item = 0;                // into LiquidScene::liquids
  std::vector<Vec3> points, velocities;  // the second may be empty
  bool asleep = false;
};

// Where dynamic bodies start, in place of where their scene puts them. Bodies that are not listed keep their place.
struct StoredState {
  std::vector<StoredBody> bodies;             // by rising id
  std::vector<StoredContact> contacts;        // by rising a, then b
  std::vector<StoredJoint> joints;            // by rising index; only those that have broken or turned
  std::vector<StoredDeformable> deformables;  // by rising item
  std::vector<StoredLiquid> liquids;          // the same; each takes the place of its fills
};

}  // namespace kiln
