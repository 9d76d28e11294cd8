// A contact problem, free of bodies and shapes: find impulses L and velocities v with
//
//   v = v* + J'L,    u = J v + bias,    and u and L related at each block by that block's law.
//
// Velocities are scaled by the square root of the mass matrix, which thereby becomes the identity: v'v / 2 is the
// kinetic energy, and one Jacobian serves in both directions.
//
// A node is a body. A block is three constraint rows: a contact with its friction, or a part of a joint, which is
// called a link. A group is the blocks between two nodes. The mobility of a row is the inverse of its effective mass.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/ids.h"
#include "core/base/scratch_array.h"
#include "core/math/mat3.h"
#include "core/solver/solve_options.h"

namespace kiln {

struct NodeVelocity {
  Vec3 linear, angular;
};

struct Node {
  Mat3 to_spin;   // from the scaled angular velocity to the world's
  Vec3 position;  // of the centre of mass
};

// A contact's block in short, along world axes. Most only ever see Gauss-Seidel, and get their rows on SIMD lanes.
struct ContactPoint {
  Vec3 normal, arm_a, arm_b;
  Vec3 bias;
  Vec3 impulse;  // on b; the first guess on entry, the answer on return
  double friction = 0;
};

// Three rows: x along the normal, y and z across it. Column k of each matrix belongs to row k:
//   u = direction' (scale_b v_b - scale_a v_a) + angular_b' w_b - angular_a' w_a + bias
struct Block {
  Mat3 direction, angular_a, angular_b;
  Vec3 bias;
  Vec3 impulse;  // on b; the first guess on entry, the answer on return
  // For a contact, the coefficient of friction. For resistance, the bound on the turn across the normal, as a share of
  // the normal impulse of the group's contacts.
  double friction = 0;
};

enum class GroupKind : std::uint8_t {
  kContacts,  // u.x >= 0, L.x >= 0, one of them 0; L across within friction L.x, and against u when at the bound
  kResistedContacts,  // the same, but the last block resists spinning (x) and rolling (y, z)
  kLink,              // one block with u.x + compliance L.x = 0 and u across = 0, as far as its bounds allow
};

// What a link's impulse may be.
struct LinkBounds {
  double low = 0, high = 0;  // along x
  double radius = 0;         // across it
  double compliance = 0;
};

// Consecutive blocks between the same two nodes.
struct Group {
  std::uint32_t a = kNone, b = kNone;  // kNone for something immovable, whose velocity is part of the bias
  std::uint32_t first = 0, count = 0;
  double scale_a = 0, scale_b = 0;  // 1 / sqrt(mass)
  GroupKind kind = GroupKind::kContacts;
  bool direct = false;               // a link that must not be left to Gauss-Seidel
  bool along_axes = false;           // a link whose `direction` is known to be the identity
  std::uint32_t resistance = kNone;  // into the problem's, for resisted contacts
  double spinning = 0;               // the bound on the resisting block's x, as a share of the normal impulse
  LinkBounds link;

  std::uint32_t contact_count() const {
    return kind == GroupKind::kContacts ? count : kind == GroupKind::kResistedContacts ? count - 1 : 0;
  }
};

// The `start_share` of film quality.
inline constexpr double kStrictShare = 0.01;

struct Problem {
  std::vector<NodeVelocity> free_velocities;  // v*
  std::vector<Node> nodes;
  std::vector<Group> groups;
  // Both are by block. Contacts and their resistances are in `blocks` only once they have been expanded.
  std::span<ContactPoint> points;
  std::span<Block> blocks;
  std::vector<Block> resistances;
  // Residuals are errors of u, as a share of `speed`. The solver raises that to `start_share` of the greatest error
  // that it starts with.
  double speed = 0, start_share = kStrictShare;
  double impact_error =
      kInfinity;  // a first error above this is an impact, which brings the share down to kStrictShare

  std::vector<NodeVelocity> velocities;  // the answer

  // New ones hold anything, as clearing them would cost as much as filling them. Only blocks are kept.
  void resize_points(std::size_t count) { points = point_storage_.take(count); }
  void resize_blocks(std::size_t count) { blocks = block_storage_.grow(count, blocks.size()); }

  // A link's, or the resistance of resisted contacts.
  Block& last_block(const Group& group) {
    return group.kind == GroupKind::kLink ? blocks[group.first] : resistances[group.resistance];
  }
  const Block& last_block(const Group& group) const { return const_cast<Problem&>(*this).last_block(group); }

  std::size_t block_count() const { return std::max(points.size(), blocks.size()); }

  void note_first_error(double squared) {
    const double error = std::sqrt(squared);
    if (error > impact_error) start_share = std::min(start_share, kStrictShare);
    speed = std::max(speed, start_share * error);
  }

  // Makes the contacts' blocks from their points, for a solver that works on rows.
  void expand_contacts();
  // Gives the points the impulses of those blocks.
  void condense_contacts();

 private:
  ScratchArray<ContactPoint> point_storage_;
  ScratchArray<Block> block_storage_;
};

// A unit normal, and two directions across it.
inline Mat3 frame_about(const Vec3& normal) {
  const Vec3 tangent = perpendicular(normal);
  return {normal, tangent, cross(normal, tangent)};
}

// The angular part of a block's rows, from the turns about world axes that they measure.
inline Mat3 scaled_turns(const Problem& problem, std::uint32_t node, const Mat3& turns) {
  if (node == kNone) return {};
  const Mat3& to_spin = problem.nodes[node].to_spin;
  return {transposed_times(to_spin, turns.x), transposed_times(to_spin, turns.y), transposed_times(to_spin, turns.z)};
}

// J v, for a block.
inline Vec3 block_velocity(const Group& group, const Block& block, const std::vector<NodeVelocity>& velocities) {
  Vec3 linear, u;
  if (group.b != kNone) {
    linear = velocities[group.b].linear * group.scale_b;
    u = transposed_times(block.angular_b, velocities[group.b].angular);
  }
  if (group.a != kNone) {
    linear -= velocities[group.a].linear * group.scale_a;
    u -= transposed_times(block.angular_a, velocities[group.a].angular);
  }
  return u + transposed_times(block.direction, linear);
}

// Adds J'L, for a block.
inline void apply_impulse(const Group& group, const Block& block, const Vec3& impulse,
                          std::vector<NodeVelocity>& velocities) {
  const Vec3 linear = block.direction * impulse;
  if (group.a != kNone) {
    velocities[group.a].linear -= linear * group.scale_a;
    velocities[group.a].angular -= block.angular_a * impulse;
  }
  if (group.b != kNone) {
    velocities[group.b].linear += linear * group.scale_b;
    velocities[group.b].angular += block.angular_b * impulse;
  }
}

// An entry of J J': the velocity along row i for a unit impulse along row j.
inline double mobility(const Group& group, const Block& block, int i, int j) {
  return dot(block.direction.column(i), block.direction.column(j)) * (square(group.scale_a) + square(group.scale_b)) +
         dot(block.angular_a.column(i), block.angular_a.column(j)) +
         dot(block.angular_b.column(i), block.angular_b.column(j));
}

}  // namespace kiln
