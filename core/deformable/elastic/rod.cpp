#include "core/deformable/elastic/rod.h"

#include "core/math/rotation_rate.h"

namespace kiln {
namespace {

// The strains of an inextensible rope: under its own weight, at most in the long run, and at most in any step. Chosen
// as a trade between visible stretch and the conditioning of the solve.
constexpr double kOwnStrain = 2e-5, kLastingStrain = 1e-4, kPassingStrain = 5e-4;
constexpr double kMostStiffening = 1e5;  // a safety limit, for a rope that is pulled longer by its pins
constexpr double kSofteningRate = 4;  // 1/s; chosen to be slow against a step, so that the stiffness does not oscillate
constexpr double kStretchDampingTime = 0.02;  // s: so that stiffening gives no kick

Vec3 turn_between(const Quat& first, const Quat& second) { return to_rotation_vector(conjugate(first) * second); }

}  // namespace

std::vector<RodSegment> segments_of(const Rope& rope, std::span<const Vec3> rest) {
  std::vector<RodSegment> segments;
  for (std::size_t strand = 0; strand + 1 < rope.strand_starts.size(); ++strand) {
    const std::uint32_t last = rope.strand_starts[strand + 1] - 1;
    for (std::uint32_t point = rope.strand_starts[strand]; point < last; ++point)
      segments.push_back({point, length(rest[point + 1] - rest[point]), point + 1 < last});
  }
  return segments;
}

std::vector<Quat> frames_along(std::span<const RodSegment> segments, std::span<const Vec3> rest,
                               std::span<const Vec3> points) {
  std::vector<Quat> frames;
  Quat carried;
  for (const auto& [from, span, continues] : segments) {
    const Vec3 tangent = (rest[from + 1] - rest[from]) / span;
    carried = normalized(rotation_between(rotate(carried, kUnitZ), tangent) * carried);
    frames.push_back(rotation_between(tangent, normalized_or(points[from + 1] - points[from], tangent)) * carried);
    if (!continues) carried = {};
  }
  return frames;
}

RodBend::RodBend(const Quat& first, const Quat& second, const Vec3& rest, const Vec3& stiffness) {
  const Vec3 turn = turn_between(first, second), moment = times(stiffness, turn - rest);
  const Mat3 rate{rotation_vector_rate(turn, kUnitX), rotation_vector_rate(turn, kUnitY),
                  rotation_vector_rate(turn, kUnitZ)};
  const Mat3 slope = rate * to_matrix(conjugate(first));
  gradient = transposed_times(slope, moment);
  hessian = transposed(slope) * diagonal(stiffness) * slope;
  geometric_stiffness = 2 * dot(moment, turn - rest);
}

Rod::Rod(const Rope& rope, std::span<const Vec3> rest, double gravity, double damping_time)
    : segments_(segments_of(rope, rest)),
      rest_bends_(segments_.size()),
      start_bends_(segments_.size()),
      start_gaps_(segments_.size()),
      bend_stiffness_{rope.bend_stiffness, rope.bend_stiffness, rope.twist_stiffness},
      stretch_stiffness_(rope.stretch_stiffness),
      damping_time_(damping_time),
      inextensible_(rope.stretch_stiffness == kInfinity) {
  const std::vector<Quat> frames = frames_along(segments_, rest, rest);
  double strand = 0, longest = 0;
  for (std::size_t s = 0; s < segments_.size(); ++s) {
    longest = std::max(longest, strand += segments_[s].length);
    if (!segments_[s].continues) strand = 0;
    if (segments_[s].continues && !rope.rests_straight) rest_bends_[s] = turn_between(frames[s], frames[s + 1]);
  }
  if (inextensible_) stretch_stiffness_ = rope.mass_per_length * longest * gravity / kOwnStrain;
}

double Rod::begin(const DeformableState& state) {
  double energy = 0;
  for (std::size_t s = 0; s < segments_.size(); ++s) {
    const auto& [from, span, continues] = segments_[s];
    start_gaps_[s] = unrotate(state.frames[s], state.points[from + 1] - state.points[from]) - kUnitZ * span;
    // The give of a rope that cannot stretch is error, and is damped out rather than given back.
    if (!inextensible_) energy += stretch_stiffness_ * state.stiffening * length_squared(start_gaps_[s]) / (2 * span);
    if (!continues) continue;
    start_bends_[s] = turn_between(state.frames[s], state.frames[s + 1]) - rest_bends_[s];
    energy += dot(times(bend_stiffness_, start_bends_[s]), start_bends_[s]) / (span + segments_[s + 1].length);
  }
  return energy;
}

void Rod::add_terms(const DeformableState& state, const Trial& trial, const Terms& terms) const {
  const StrainDamping bending(damping_time_, trial.dt);
  const StrainDamping stretching(std::max(damping_time_, inextensible_ ? kStretchDampingTime : 0), trial.dt);
  Quat before;
  for (std::uint32_t s = 0; s < segments_.size(); ++s) {
    const std::uint32_t from = segments_[s].from, node = trial.points.size() + s;
    const double span = segments_[s].length;
    const Quat frame = from_rotation_vector(trial.moves[node]) * state.frames[s];
    const double stiffness = stretch_stiffness_ * state.stiffening * stretching.stiffer / span;
    const Vec3 own_axis = kUnitZ * span + start_gaps_[s] * stretching.retained, axis = rotate(frame, own_axis);
    const Vec3 gap = trial.points[from + 1] - trial.points[from] - axis, force = gap * stiffness;
    terms.add_gradient(from + 1, force);
    terms.add_gradient(from, -force);
    terms.add_gradient(node, cross(force, axis));
    if (terms.system.wants_hessian) {
      const Mat3 direct = kIdentity * stiffness, lever = crossing(axis * stiffness);
      terms.add_block(from, from, direct);
      terms.add_block(from + 1, from + 1, direct);
      terms.add_block(from + 1, from, direct * -1);
      terms.add_block(from + 1, node, lever);
      terms.add_block(from, node, lever * -1);
      double strain = start_gaps_[s].z / span / stretching.stiffer;
      if (!trial.earlier.empty()) {
        const Vec3 earlier = rotate(from_rotation_vector(trial.earlier[node]) * state.frames[s], own_axis);
        strain = dot(axis + gap, earlier) / length_squared(axis) - 1;
      }
      const double turning = stiffness * (1 + std::abs(strain));
      terms.add_block(node, node, plus_diagonal(outer(axis, -axis), length_squared(axis)) * turning);
    }
    if (s > 0 && segments_[s - 1].continues) {
      const RodBend bend(before, frame, rest_bends_[s - 1] + start_bends_[s - 1] * bending.retained,
                         bend_stiffness_ * (2 * bending.stiffer / (span + segments_[s - 1].length)));
      terms.add_gradient(node, bend.gradient);
      terms.add_gradient(node - 1, -bend.gradient);
      if (terms.system.wants_hessian) {
        const Mat3 own = plus_diagonal(bend.hessian, bend.geometric_stiffness);
        terms.add_block(node, node, own);
        terms.add_block(node - 1, node - 1, own);
        terms.add_block(node, node - 1, bend.hessian * -1);
      }
    }
    before = frame;
  }
}

// A segment that is already on its way back needs no more stiffness.
double Rod::greatest_growing_strain(const Trial& trial) const {
  double greatest = 0;
  for (std::size_t s = 0; s < segments_.size(); ++s) {
    const auto& [from, span, continues] = segments_[s];
    const double stretch = std::abs(length(trial.points[from + 1] - trial.points[from]) - span);
    if (stretch > 0.99 * std::abs(start_gaps_[s].z)) greatest = std::max(greatest, stretch / span);
  }
  return greatest;
}

bool Rod::stiffen(DeformableState& state, const Trial& trial) const {
  const double excess = inextensible_ ? greatest_growing_strain(trial) / kPassingStrain : 0;
  if (excess < 1 || state.stiffening >= kMostStiffening) return false;
  state.stiffening = std::min(state.stiffening * 4 * excess, kMostStiffening);
  return true;
}

void Rod::finish(DeformableState& state, const Trial& trial) const {
  if (!inextensible_) return;
  double greatest = 0;
  for (std::size_t s = 0; s < segments_.size(); ++s)
    greatest = std::max(greatest, std::abs(start_gaps_[s].z) / segments_[s].length);
  if (greatest_growing_strain(trial) > kLastingStrain && state.stiffening < kMostStiffening) {
    state.stiffening *= 2;
  } else if (greatest < kOwnStrain / 2) {
    state.stiffening = std::max(1.0, state.stiffening / (1 + kSofteningRate * trial.dt));
  }
}

}  // namespace kiln
