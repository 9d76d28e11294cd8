// The test of whether an island's drives can have their way. Each is replaced by a very heavy body that moves at its
// speed, and strikes the island at rest, with no bounce. That problem always has a solution, and Newton's method
// carries it through any number of bodies at once. A drive that can move what is in its way hardly slows; a blocked one
// stops.
#pragma once

#include "core/rigid/contact/contact_problem.h"
#include "core/solver/newton/newton.h"

namespace kiln {

struct BlockedJoint {
  std::uint32_t joint = 0;  // in the island
  bool is_motor = false;    // or else it is the keyed end that is blocked
  BodyId obstacle = kNone;
};

// The drives that should give way first. Others may still be blocked once they have.
struct Blockage {
  std::vector<std::uint32_t> pairs;  // in the island
  std::vector<BlockedJoint> joints;

  bool is_clear() const { return pairs.empty() && joints.empty(); }
};

// A linkage that is pulled straight can pass its dead centre within a substep, where speeds show no conflict. Then no
// pose closes its joints. Given an island whose joints have just been closed as far as they can be, this lists the
// drives.
Blockage find_overreach(const Island& island);

// Holds scratch memory only: a result never depends on an earlier call.
class BlockageTest {
 public:
  // For the next `horizon` seconds, from the island's contacts and rows as they are. Overwrites `problem`.
  const Blockage& run(const Island& island, ContactProblem& problem, double horizon);

  // After a run that found a blockage: puts the forces of its contacts on the island's glue, which the test takes to be
  // unbreakable. Returns whether a cluster split.
  static bool force_glue(Island& island, ContactProblem& problem);

 private:
  enum class Kind : std::uint8_t { kMotor, kContact, kKeyedEnd };

  // One row that imposes a speed. Its speeds are those of a point, at the island's reach for a turn.
  struct Drive {
    Kind kind = Kind::kContact;
    std::uint32_t owner = 0;  // the pair or joint, in the island
    std::uint32_t block = 0, block_count = 1;
    double scale = 1;  // from the row's speeds to those of the point
    double speed = 0, slowing = 0;
  };

  void build(const Island& island, ContactProblem& problem, double horizon);
  void soften_contacts(const Island& island, ContactProblem& problem);
  void soften_joint(const Island& island, std::uint32_t index, std::uint32_t first_group, Problem& rows);
  bool solve(Problem& rows);
  void relax_friction(Problem& rows);
  bool is_blocked(const Drive& drive) const;
  BodyId obstacle_in(const Island& island, ContactProblem& problem) const;
  void choose(const Island& island, ContactProblem& problem);

  NewtonSolver newton_;
  std::vector<Drive> drives_;
  Blockage blockage_;
  double compliance_ = 0;  // the inverse of a drive's mass
  double fastest_ = 0;
};

}  // namespace kiln
