// The rows of an assembly's joints at one instant, and the forces that keep the held ones as they should be.
#pragma once

#include "core/rigid/joints/articulation.h"
#include "core/solver/direct/equality_rows.h"

namespace kiln {

// What an Articulation was asked to move.
struct Assembly {
  const SceneDescription* scene = nullptr;
  const std::vector<BodyInertia>* inertias = nullptr;
  const JointRows* rows = nullptr;
  std::span<const BodyId> ids;
  std::span<const ArticulatedJoint> joints;
};

// Changes of velocity are scaled as in solver/problem.h: the linear part by the root of the mass, and the angular part,
// which is along the principal axes, by the roots of the moments.
class JointSystem {
 public:
  struct Block {
    Jacobian rows;
    Wide3 bend;  // with the acceleration of a keyframed end
    Vec3 error, speed;
    Vec3 force;
    RowLaw law = RowLaw::kOff;
    RowMask held = 0;  // the rows whose force is solved for; row x's is given otherwise
    bool is_turn = false;
    double force_limit = 0, stiffness = 0, damping = 0;
    std::uint32_t joint = 0;  // into Assembly::joints
  };

  // Starts with the locked rows held.
  void begin(const Assembly& assembly);

  // Makes the rows for these motions. Angles are unwound from those last remembered.
  void measure(double time, std::span<const Motion> motions);
  void remember() { remembered_ = memories_; }
  void store() const;  // memories and forces, into the assembly's joints

  std::span<Block> blocks() { return blocks_; }
  double inverse_root_mass(std::size_t node) const { return bodies_[node].inverse_root_mass; }
  const Vec3& inverse_root_moments(std::size_t node) const { return bodies_[node].inverse_root_moments; }

  // Of the three blocks of a ball's friction that begin with this one: row x's `speed` or `force` of each.
  static Vec3 of_ball(std::span<const Block> blocks, Vec3 Block::*value) {
    return {(blocks[0].*value).x, (blocks[1].*value).x, (blocks[2].*value).x};
  }

  // How fast a unit force along row x would speed it up if no row were held.
  static double mobility(const Block& block) { return block.rows.mobility().x[0]; }

  // After a change to what is held: chooses rows that are independent, and factorises. False if that is too dense.
  bool arrange();
  // After `measure`: factorises with the same choice of rows.
  void factorise() { held_.factorise(); }

  // Adds to the bodies' accelerations the joints' forces, which it finds. Each held row's speed then falls at
  // `braking` times itself.
  void accelerate(std::span<WideVelocity> accelerations, double braking = 0);

  // The least change of position or velocity that takes the held rows' `error` or `speed` to zero.
  void correct(Vec3 Block::*excess, std::span<WideVelocity> change);
  // The impulses of that change, by block row.
  std::span<const Wide3> corrections() const { return solution_; }
  const Block& block_of_row(std::size_t row) const { return blocks_[held_.blocks()[row].owner]; }

  // Where rows are redundant, spreads the force evenly over them. Returns true if so, and the factor is then lost.
  bool share_forces();

 private:
  struct Body {
    double inverse_root_mass = 0;
    Vec3 inverse_root_moments;
    WideMat3 axes, to_spin;  // the second takes a scaled spin to the world's
    Wide3 spin;
  };

  void add_blocks(std::uint32_t joint, std::span<const JointBlock> made);
  void measure_joint(std::uint32_t j, double time, std::span<const Motion> motions);
  void measure_pivot(std::uint32_t j, std::span<const Motion> motions);

  Assembly assembly_;
  std::vector<Body> bodies_;
  std::vector<Block> blocks_;
  std::vector<std::uint32_t> first_blocks_;  // of each joint
  std::vector<JointMemory> memories_, remembered_;

  std::vector<const Pivot*> pivots_;  // by joint; null unless `measure_pivot` serves for it

  EqualityRows held_;
  std::vector<Wide3> solution_;
};

}  // namespace kiln
