// The rows of an assembly's joints at one instant, and the forces that keep the held ones as they should be.
#pragma once

#include "core/rigid/joints/articulation.h"
#include "core/rigid/joints/row_cholesky.h"

namespace kiln {

// What an Articulation was asked to move.
struct Assembly {
  const SceneDescription* scene = nullptr;
  const std::vector<BodyInertia>* inertias = nullptr;
  const JointRows* rows = nullptr;
  std::span<const BodyId> ids;
  std::span<const ArticulatedJoint> joints;
};

// Here the angular part of a body's Twist is along its principal axes, and times the roots of its moments. That makes
// its inertia the identity.
class JointSystem {
 public:
  struct Block {
    BodyPair nodes{};
    Mat3 linear;
    std::array<Mat3, 2> angular;  // scaled like a Twist, and with the sign of its end
    Vec3 error, speed, bend;      // `bend` includes the acceleration of a keyed end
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
  const Vec3& inverse_root_moments(std::size_t node) const { return bodies_[node].inverse_root_moments; }

  // How fast a unit force along row x would speed it up if no row were held.
  double mobility(const Block& block) const;

  // After a change to what is held: chooses rows that are independent, and factorises. False if that is too dense.
  bool arrange();
  // After `measure`: factorises with the same choice of rows.
  void factorise();

  // Adds to the bodies' accelerations the joints' forces, which it finds. Each held row's speed then falls at
  // `braking` times itself.
  void accelerate(std::span<Twist> accelerations, double braking = 0);

  // The least change of position or velocity that takes the held rows' `error` or `speed` to zero.
  void correct(Vec3 Block::*excess, std::span<Twist> change);
  // The impulses of that change, by block row.
  std::span<const Vec3> corrections() const { return solution_; }
  const Block& block_of_row(std::size_t row) const { return blocks_[held_[row]]; }

  // Where rows are redundant, spreads the force evenly over them. Returns true if so, and the factor is then lost.
  bool share_forces();

 private:
  struct Body {
    double inverse_mass = 0;
    Vec3 inverse_root_moments;
    Mat3 scaling;  // takes a torque in the world to a Twist's angular part
  };

  void order_joints();
  void take_rows(const JointBlock& rows, const std::array<Motion, 2>& ends, Block& block) const;
  void assemble(double softness);
  Vec3 along_rows(const Block& block, std::span<const Twist> twists) const;
  void push(const Block& block, const Vec3& force, std::span<Twist> twists) const;

  Assembly assembly_;
  std::vector<Body> bodies_;
  std::vector<Block> blocks_;
  std::vector<std::uint32_t> first_blocks_;  // of each joint
  std::vector<JointMemory> memories_, remembered_;

  std::vector<std::uint32_t> order_;  // of elimination, of the joints
  std::vector<std::uint32_t> held_;   // the block of each block row
  std::vector<BodyPair> ends_;
  std::vector<RowMask> independent_, used_;
  bool has_redundant_rows_ = false;
  RowCholesky matrix_;
  std::vector<Vec3> solution_;
  std::vector<Twist> response_;
  std::vector<std::uint32_t> first_, next_, rank_, queue_;
};

}  // namespace kiln
