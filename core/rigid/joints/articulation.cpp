#include "core/rigid/joints/articulation.h"

#include <utility>

#include "core/integrate/dormand_prince.h"
#include "core/math/rotation_rate.h"
#include "core/rigid/flight/ballistic.h"
#include "core/rigid/joints/row_modes.h"
#include "core/rigid/keyframes.h"
#include "core/scene/accuracy.h"

namespace kiln {
namespace {

// In radians, or as parts of the smallest body's size. They are chosen to lie between rounding and what could be seen.
constexpr double kSlop = 1e-6;         // nearer than this, a row is at its limit
constexpr double kNegligible = 1e-11;  // an error that need not be projected out before a step

constexpr double kLoosestTolerance = 1e-3;  // beyond it, a step could leave the joints too far to be projected back

// Chosen to bound the work that is lost when the contact solver has to take over.
constexpr int kMostEvaluations = 6000;  // in one call
constexpr int kMostPasses = 8;          // of projecting, or of letting go of rows

// An explicit method would have to crawl through a spring or a dashpot that acts this much faster than the step.
bool is_too_stiff(double stiffness, double damping, double mobility, double dt) {
  return stiffness * mobility * dt * dt > 4 || damping * mobility * dt > 20;
}

}  // namespace

// The assembly as a system for the integrator: see core/integrate/phase.h. Body i has two phases. Phase 2i is its shift
// from where it started and its velocity, and phase 2i + 1 its turn and its spin, along its principal axes.
class Articulation::Stepper {
 public:
  bool advance(const Assembly& assembly, const FreeMotion& free_motion, std::span<Motion> motions, double time,
               double dt) {
    begin(assembly, free_motion, motions, time, dt);
    for (const double end = time + dt; time < end; time = piece_end_) {
      piece_end_ = std::min(end, next_change(time));
      last_moment_ = std::nextafter(piece_end_, time);
      if (!start_piece(time) || integrator_->advance(time, piece_end_ - time) > 0 || failed_ || !finish_piece())
        return false;
    }
    place_bodies(state_);
    std::ranges::copy(motions_, motions.begin());
    system_.store();
    return true;
  }

  KILN_HOT void rates(double time, std::span<const Phase> state, std::span<Phase> out) {
    failed_ = failed_ || ++evaluations_ > kMostEvaluations;
    if (failed_) {
      std::ranges::fill(out, Phase{{}, splat(std::numeric_limits<double>::quiet_NaN())});
      return;
    }
    time = std::min(time, last_moment_);
    if (!std::exchange(is_factorised_, false)) {
      measure(time, state);
      system_.factorise();
    }
    accelerate(time, state, 0);
    for (std::size_t i = 0; i < bodies_.size(); ++i) {
      const Phase& turn = state[2 * i + 1];
      out[2 * i] = {state[2 * i].velocity, narrow(changes_[i].linear) * system_.inverse_root_mass(i)};
      out[2 * i + 1] = {rotation_vector_rate(-turn.position, turn.velocity),
                        times(narrow(changes_[i].angular), system_.inverse_root_moments(i))};
    }
  }

  void recentre(std::span<Phase> state) {
    for (std::size_t i = 0; i < bodies_.size(); ++i) turn_base(i, std::exchange(state[2 * i + 1].position, {}));
    system_.remember();
    failed_ = failed_ || !free_rows_stay_free(system_.blocks(), slop(kSlop), dt_);
  }

  double scale(std::size_t phase) const { return phase % 2 == 0 ? bodies_[phase / 2].size : 1; }

 private:
  struct Body {
    Pose base;        // what its shift and its turn are measured from
    double size = 0;  // its radius of gyration
    double root_mass = 0;
    Vec3 coupling, root_moments;
  };

  void begin(const Assembly& assembly, const FreeMotion& free_motion, std::span<const Motion> motions, double time,
             double dt) {
    assembly_ = assembly;
    free_motion_ = &free_motion;
    dt_ = dt;
    evaluations_ = 0;
    failed_ = false;
    only_gravity_ = true;
    smallest_ = kInfinity;
    farthest_ = 0;
    bodies_.clear();
    state_.clear();
    system_.begin(assembly);
    for (std::size_t i = 0; i < motions.size(); ++i) {
      const auto& [pose, velocity] = motions[i];
      const BodyInertia& inertia = (*assembly.inertias)[assembly.ids[i]];
      bodies_.push_back({pose, std::sqrt(dot(inertia.moments, splat(0.5)) / inertia.mass),
                         inertia.mass * system_.inverse_root_mass(i), gyroscopic_coupling(inertia.moments),
                         times(inertia.moments, system_.inverse_root_moments(i))});
      state_.push_back({{}, velocity.linear});
      state_.push_back({{}, unrotate(pose.rotation, velocity.angular)});
      only_gravity_ = only_gravity_ && free_motion.feels_only_gravity(assembly.ids[i], time, time + dt);
      smallest_ = std::min(smallest_, bodies_.back().size);
      farthest_ = std::max(farthest_, max_component(abs(pose.position)));
    }
    motions_.resize(motions.size());
    twists_.resize(motions.size());
    changes_.resize(motions.size());
    const Accuracy accuracy = accuracy_of(assembly.scene->solver, assembly.scene->timing.fps);
    const double tolerance = std::min(accuracy.integration_tolerance * accuracy.assembly_allowance, kLoosestTolerance);
    if (std::exchange(tolerance_, tolerance) != tolerance || !integrator_)
      integrator_.emplace(*this, state_, tolerance);
  }

  Slop slop(double part) const { return {part * smallest_ + 1e-15 * farthest_, part}; }

  // The first key or switch of a force after `time`. The derivative is smooth until then.
  double next_change(double time) const {
    double next = kInfinity;
    for (const ArticulatedJoint& joint : assembly_.joints) {
      const JointDescription& description = assembly_.scene->joints[joint.joint];
      next = std::min(next, assembly_.rows->next_key_time(joint.joint, time));
      const BodyId keyed = joint.node_a == kNone ? description.a : joint.node_b == kNone ? description.b : kNone;
      if (keyed != kNone) next = std::min(next, next_key_time(assembly_.scene->bodies[keyed], time));
    }
    if (only_gravity_) return next;
    for (const BodyId id : assembly_.ids) next = std::min(next, free_motion_->next_change(id, time));
    return next;
  }

  void turn_base(std::size_t i, const Vec3& turn) {
    bodies_[i].base.rotation = normalized(bodies_[i].base.rotation * from_rotation_vector(turn));
  }

  KILN_HOT void place_bodies(std::span<const Phase> state) {
    for (std::size_t i = 0; i < bodies_.size(); ++i) {
      const Phase &shift = state[2 * i], &turn = state[2 * i + 1];
      const Quat rotation = bodies_[i].base.rotation * from_rotation_vector(turn.position);
      motions_[i] = {{bodies_[i].base.position + shift.position, rotation},
                     {shift.velocity, rotate(rotation, turn.velocity)}};
    }
  }

  void measure(double time, std::span<const Phase> state) {
    place_bodies(state);
    system_.measure(time, motions_);
  }

  // Into `changes_`, for the state that was measured last.
  void accelerate(double time, std::span<const Phase> state, double braking) {
    if (!only_gravity_) free_motion_->accelerations({assembly_.ids, motions_}, time, twists_);
    for (std::size_t i = 0; i < bodies_.size(); ++i) {
      const Twist free =
          only_gravity_
              ? Twist{assembly_.scene->gravity, gyroscopic_acceleration(bodies_[i].coupling, state[2 * i + 1].velocity)}
              : Twist{twists_[i].linear, unrotate(motions_[i].pose.rotation, twists_[i].angular)};
      changes_[i] = {wide(free.linear) * bodies_[i].root_mass, wide(times(free.angular, bodies_[i].root_moments))};
    }
    system_.accelerate(changes_, braking);
  }

  bool has_stiff_spring(double time) {
    const auto stiff_row = [&](const JointSystem::Block& block) {
      return block.law == RowLaw::kSpring &&
             is_too_stiff(block.stiffness, block.damping, JointSystem::mobility(block), dt_);
    };
    if (std::ranges::any_of(system_.blocks(), stiff_row)) return true;
    if (only_gravity_ || assembly_.scene->springs.empty()) return false;
    const auto mobility = [&](BodyId id, const Vec3& linear, const Vec3& angular) {
      const auto found = std::ranges::lower_bound(assembly_.ids, id);
      if (found == assembly_.ids.end() || *found != id) return 0.0;
      const Vec3 torque = unrotate(motions_[found - assembly_.ids.begin()].pose.rotation, angular);
      const BodyInertia& inertia = (*assembly_.inertias)[id];
      return length_squared(linear) / inertia.mass + dot(torque, over(torque, inertia.moments));
    };
    compliances_.clear();
    free_motion_->compliances({assembly_.ids, motions_}, time, compliances_);
    return std::ranges::any_of(compliances_, [&](const Compliance& row) {
      const double both = mobility(row.a, row.linear, row.angular_a) + mobility(row.b, row.linear, row.angular_b);
      return is_too_stiff(row.stiffness, row.damping, both, dt_);
    });
  }

  // A row is held if that takes no more than its force, which includes stopping it within the step.
  bool choose_modes(double time) {
    const bool may_give = guess_modes(system_.blocks(), slop(kSlop), dt_);
    for (int pass = 0; pass < kMostPasses && system_.arrange(); ++pass) {
      if (!may_give) return true;
      accelerate(time, state_, 1 / dt_);
      const bool factor_lost = system_.share_forces();
      if (!release_overloaded(system_.blocks())) return !factor_lost || system_.arrange();
    }
    return false;
  }

  void correct_positions() {
    system_.correct(&JointSystem::Block::error, changes_);
    for (std::size_t i = 0; i < bodies_.size(); ++i) {
      state_[2 * i].position += narrow(changes_[i].linear) * system_.inverse_root_mass(i);
      turn_base(i, times(narrow(changes_[i].angular), system_.inverse_root_moments(i)));
    }
  }

  void correct_velocities() {
    system_.correct(&JointSystem::Block::speed, changes_);
    for (std::size_t i = 0; i < bodies_.size(); ++i) {
      state_[2 * i].velocity += narrow(changes_[i].linear) * system_.inverse_root_mass(i);
      state_[2 * i + 1].velocity += times(narrow(changes_[i].angular), system_.inverse_root_moments(i));
    }
  }

  // An impact counts toward breaking, and only the contact solver reports one.
  bool correction_could_break() const {
    const std::span<const Wide3> impulses = system_.corrections();
    for (std::size_t row = 0; row < impulses.size(); ++row) {
      const JointSystem::Block& block = system_.block_of_row(row);
      const JointDescription& joint = assembly_.scene->joints[assembly_.joints[block.joint].joint];
      constexpr double kSafeSeconds = 1e-5;  // a thousandth of the time over which a load is smoothed
      if (length(narrow(impulses[row])) > kSafeSeconds * (block.is_turn ? joint.break_torque : joint.break_force))
        return true;
    }
    return false;
  }

  bool errors_within(double part) { return held_rows_meet(system_.blocks(), &JointSystem::Block::error, slop(part)); }
  bool speeds_within(double part) {
    return held_rows_meet(system_.blocks(), &JointSystem::Block::speed, slop(part / dt_));
  }

  // Leaves the system measured and factorised at a state that meets the joints.
  bool start_piece(double time) {
    measure(time, state_);
    if (has_stiff_spring(time) || ball_may_stop(system_.blocks(), slop(kSlop), dt_) || !choose_modes(time))
      return false;
    for (int pass = 0; pass < kMostPasses && !errors_within(kNegligible); ++pass) {
      correct_positions();
      measure(time, state_);
      system_.arrange();
    }
    if (!speeds_within(kNegligible)) {
      correct_velocities();
      if (correction_could_break()) return false;
      measure(time, state_);
    }
    is_factorised_ = true;
    return errors_within(kSlop) && speeds_within(kSlop) && free_rows_stay_free(system_.blocks(), slop(kSlop), dt_);
  }

  // The last stage was at the end of the piece, so its rows and its factor serve here.
  bool finish_piece() {
    if (!errors_within(1e3 * kSlop)) return false;  // a row that was dropped as redundant is not
    correct_positions();
    correct_velocities();
    system_.share_forces();
    return !release_overloaded(system_.blocks());
  }

  Assembly assembly_;
  const FreeMotion* free_motion_ = nullptr;
  double dt_ = 0, piece_end_ = 0, last_moment_ = 0, tolerance_ = 0;
  double smallest_ = 0, farthest_ = 0;
  int evaluations_ = 0;
  bool failed_ = false, only_gravity_ = true, is_factorised_ = false;

  JointSystem system_;
  std::vector<Body> bodies_;
  std::vector<Phase> state_;
  std::vector<Motion> motions_;
  std::vector<Twist> twists_;
  std::vector<WideVelocity> changes_;
  std::vector<Compliance> compliances_;
  std::optional<DormandPrince<Stepper, std::vector<Phase>>> integrator_;
};

Articulation::Articulation() = default;
Articulation::~Articulation() = default;

bool Articulation::advance(const SceneDescription& scene, const std::vector<BodyInertia>& inertias,
                           const FreeMotion& free_motion, const JointRows& rows, BodySet bodies,
                           std::span<const ArticulatedJoint> joints, double time, double dt) {
  if (!(time + dt > time)) return true;
  if (!stepper_) stepper_ = std::make_unique<Stepper>();
  return stepper_->advance({&scene, &inertias, &rows, bodies.ids, joints}, free_motion, bodies.motions, time, dt);
}

}  // namespace kiln
