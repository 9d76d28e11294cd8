#include "core/rigid/joints/joint_ends.h"

namespace kiln {
namespace {

// An angle over its sine, as a function of its cosine.
Curve angle_over_sine(double cosine) {
  if (const double h = 1 - cosine; h < 0.05) {
    // The closed forms lose their digits here. Term n of the series in h is n / (2n + 1) of the one before.
    Curve sum{1 + h / 3, -1.0 / 3, 0};
    double term = 1.0 / 3;  // without its last h^2
    for (int n = 2; n < 13; ++n) {
      term *= n / (2.0 * n + 1);
      sum = {sum.value + term * h * h, sum.slope - n * term * h, sum.curvature + n * (n - 1) * term};
      term *= h;
    }
    return sum;
  }
  const double c = std::max(cosine, -1 + 1e-12), sine_squared = 1 - c * c;
  const double value = math::acos(c) / std::sqrt(sine_squared), slope = (c * value - 1) / sine_squared;
  return {value, slope, (value + 3 * c * slope) / sine_squared};
}

// The quaternion q of b's frame in a's, by the short way, with the spin s of b against a along a's axes: q' = s q / 2.
struct RelativeTurn {
  explicit RelativeTurn(const JointEnds& ends) : axes(to_matrix(ends.frame_a)) {
    Quat q = conjugate(ends.frame_a) * ends.frame_b;
    if (q.w < 0) q = -q;
    vector = q.vector();
    scalar = q.w;
    spin = transposed_times(axes, ends.spin_b - ends.spin_a);
    spin_rate = transposed_times(axes, cross(ends.spin_b, ends.spin_a));
  }

  // Of twice the vector part.
  Mat3 gradient() const { return axes * (diagonal(splat(scalar)) + crossing(vector)); }
  Vec3 bend() const { return spin_rate * scalar + cross(spin_rate, vector) - vector * (length_squared(spin) / 2); }

  Mat3 axes;
  Vec3 vector, spin, spin_rate;
  double scalar = 1;
};

Coordinate turning(const JointEnds& ends, double value, const Vec3& gradient, double bend) {
  return {value, dot(gradient, ends.spin_b - ends.spin_a), bend, {}, gradient, gradient};
}

Coordinate gap_along(const JointEnds& ends, const Vec3& direction, const Vec3& spin) {
  const Vec3 swerve = cross(spin, direction);
  return {dot(direction, ends.gap),
          dot(direction, ends.gap_speed) + dot(swerve, ends.gap),
          dot(direction, ends.gap_bend) + 2 * dot(swerve, ends.gap_speed) + dot(cross(spin, swerve), ends.gap),
          direction,
          cross(ends.arm_a, direction),
          cross(ends.arm_b, direction)};
}

}  // namespace

JointBlock point_lock(const JointEnds& ends) {
  JointBlock block;
  set_point_lock(block, ends.arm_a, ends.arm_b, ends.gap, ends.gap_bend);
  return block;
}

JointBlock turn_lock(const JointEnds& ends) {
  const RelativeTurn turn(ends);
  const Mat3 gradient = turn.gradient();
  return {.angular_a = gradient,
          .angular_b = gradient,
          .error = turn.vector * 2,
          .bend = turn.bend(),
          .along = RowLaw::kLock,
          .locks_across = true,
          .is_turn = true};
}

Coordinate gap_along_a(const JointEnds& ends, const Vec3& direction) {
  Coordinate gap = gap_along(ends, direction, ends.spin_a);
  gap.angular_a += cross(ends.gap, direction);
  return gap;
}

Coordinate gap_along_b(const JointEnds& ends, const Vec3& direction) {
  Coordinate gap = gap_along(ends, direction, ends.spin_b);
  gap.angular_b -= cross(ends.gap, direction);
  return gap;
}

Coordinate gap_squared(const JointEnds& ends) {
  const Vec3 twice = ends.gap * 2;
  return {length_squared(ends.gap),
          dot(twice, ends.gap_speed),
          dot(twice, ends.gap_bend) + 2 * length_squared(ends.gap_speed),
          twice,
          cross(ends.arm_a, twice),
          cross(ends.arm_b, twice)};
}

Coordinate gap_length(const JointEnds& ends) {
  const double size = length(ends.gap);
  if (size < 1e-12) return gap_along(ends, normalized_or(ends.gap_speed, kUnitY), {});
  return chain({size, 0.5 / size, -0.25 / (size * size * size)}, gap_squared(ends));
}

Coordinate cosine(const JointEnds& ends, const Vec3& on_a, const Vec3& on_b) {
  const Vec3 gradient_rate = cross(cross(ends.spin_b, on_b), on_a) + cross(on_b, cross(ends.spin_a, on_a));
  return turning(ends, dot(on_a, on_b), cross(on_b, on_a), dot(gradient_rate, ends.spin_b - ends.spin_a));
}

Coordinate spin_about(const JointEnds& ends, const Vec3& on_b) {
  return turning(ends, 0, -on_b, dot(cross(ends.spin_b, on_b), ends.spin_a));
}

std::array<Coordinate, 3> whole_turn(const JointEnds& ends) {
  const RelativeTurn turn(ends);
  const Coordinate half_cosine =
      turning(ends, turn.scalar, turn.axes * turn.vector * -0.5,
              -dot(turn.spin_rate, turn.vector) / 2 - turn.scalar * length_squared(turn.spin) / 4);
  const Coordinate stretch = -chain(angle_over_sine(turn.scalar), half_cosine);
  const Mat3 gradient = turn.gradient();
  const Vec3 bend = turn.bend();
  const auto part = [&](int k) { return turning(ends, 2 * turn.vector[k], gradient.column(k), bend[k]) * stretch; };
  return {part(0), part(1), part(2)};
}

Coordinate twist_angle(const JointEnds& ends, int axis, double& last) {
  const Mat3 a = to_matrix(ends.frame_a), b = to_matrix(ends.frame_b);
  const auto between = [&](int i, int j) { return cosine(ends, a.column((axis + i) % 3), b.column((axis + j) % 3)); };
  return unwound_angle(between(1, 2) - between(2, 1), between(1, 1) + between(2, 2), last);
}

std::array<Coordinate, 2> swing_angles(const JointEnds& ends, int axis) {
  const Mat3 a = to_matrix(ends.frame_a), b = to_matrix(ends.frame_b);
  const auto toward = [&](int j) { return cosine(ends, a.column(axis), b.column((axis + j) % 3)); };
  const Coordinate ahead = toward(0), stretch = chain(angle_over_sine(ahead.value), ahead);
  return {-toward(2) * stretch, toward(1) * stretch};
}

}  // namespace kiln
