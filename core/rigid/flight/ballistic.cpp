#include "core/rigid/flight/ballistic.h"

#include "core/base/cpu_clones.h"
#include "core/integrate/integrate.h"
#include "core/math/rotation_rate.h"

namespace kiln {
namespace {

// Closed forms are taken where their error is under this part of the tolerance, which is chosen so that it cannot show.
constexpr double kShortCutMargin = 0.01;

// One phase: the rotation vector since `rotation`, and the angular velocity, both along the principal axes.
struct Tumble {
  Vec3 coupling;
  Quat rotation;

  void rates(double /*time*/, std::span<const Phase> state, std::span<Phase> out) const {
    const auto& [turn, spin] = state[0];
    out[0] = {rotation_vector_rate(-turn, spin), gyroscopic_acceleration(coupling, spin)};
  }
  void recentre(std::span<Phase> state) {
    rotation = rotation * from_rotation_vector(state[0].position);
    state[0].position = {};
  }
  static double scale(std::size_t /*phase*/) { return 1; }
};

// For a quaternion that only rounding has taken off unit length. It is a step of Newton's method, with no root.
Quat renormalised(const Quat& q) {
  const double scale = 1.5 - 0.5 * dot(q, q);
  return make_quat(q.vector() * scale, q.w * scale);
}

// Under a constant acceleration, every scheme moves by dt (v + weight a dt).
double weight_of_acceleration(Integrator integrator) {
  if (integrator == Integrator::kEuler) return 0;
  return integrator == Integrator::kRk45 || integrator == Integrator::kMidpoint ? 0.5 : 1;
}

// A body that is symmetric about an axis turns steadily about its angular momentum, and about that axis.
void precess(int axis, const Vec3& moments, Quat& rotation, Vec3& spin, double dt) {
  Vec3 own;
  own[axis] = spin[axis] * (1 - moments[axis] / moments[(axis + 1) % 3]);
  const Quat about_itself = from_rotation_vector(own * dt);
  rotation = rotation * from_rotation_vector((spin - own) * dt) * about_itself;
  spin = unrotate(about_itself, spin);
}

// For a small angle: the Taylor series of the angular velocity, and the first two terms of the Magnus expansion for the
// turn (Magnus 1954, "On the Exponential Solution of Differential Equations for a Linear Operator"). The error is under
// a hundredth of the angle's fifth power.
void turn_by_series(const Vec3& coupling, Quat& rotation, Vec3& spin, double dt) {
  constexpr int kOrder = 5;
  std::array<Vec3, kOrder + 1> terms{spin};
  Vec3 mean = spin, change;
#pragma GCC unroll 5
  for (int n = 1; n <= kOrder; ++n) {
    Vec3 products;
#pragma GCC unroll 5
    for (int k = 0; k < n; ++k) {
      const Vec3 &a = terms[k], &b = terms[n - 1 - k];
      products += {a.y * b.z, a.z * b.x, a.x * b.y};
    }
    terms[n] = times(coupling, products) * (dt * (1.0 / n));
    change += terms[n];
    mean += terms[n] * (1.0 / (n + 1));
  }
  rotation = rotation * from_rotation_vector(mean * dt + cross(spin, change) * (dt * dt / 12));
  spin += change;
}

// The general case is kept apart from the hot one.
[[gnu::noinline]] bool integrate_tumble(const Scheme& scheme, const Vec3& moments, Tumble& body,
                                        std::array<Phase, 1>& state, double dt, int& retries) {
  const double correction = tumbling_correction(scheme.integrator, moments, state[0].velocity, dt);
  const bool met = integrate(scheme, body, state, 0, dt, retries);
  state[0].velocity = state[0].velocity * correction;
  return met;
}

bool turn(const Scheme& scheme, const Vec3& moments, Quat& rotation, Vec3& angular_velocity, double dt, int& retries) {
  const Vec3 coupling = gyroscopic_coupling(moments), strengths = abs(coupling);
  const double speed = length(angular_velocity), angle = speed * dt, negligible = kShortCutMargin * scheme.tolerance;
  if (max_component(strengths) * angle * speed <= negligible * (1 + speed)) {
    rotation = renormalised(from_rotation_vector(angular_velocity * dt) * rotation);
    return true;
  }
  Tumble body{coupling, rotation};
  std::array state{Phase{{}, unrotate(rotation, angular_velocity)}};
  const bool exact = scheme.integrator == Integrator::kRk45;
  const int roundest = largest_axis(-strengths);
  bool met = true;
  if (exact && strengths[roundest] * angle <= negligible) {
    precess(roundest, moments, body.rotation, state[0].velocity, dt);
  } else if (exact && angle * square(square(angle)) <= scheme.tolerance) {
    turn_by_series(coupling, body.rotation, state[0].velocity, dt);
  } else {
    met = integrate_tumble(scheme, moments, body, state, dt, retries);
  }
  rotation = renormalised(body.rotation);
  angular_velocity = rotate(rotation, state[0].velocity);
  return met;
}

}  // namespace

double tumbling_correction(Integrator integrator, const Vec3& moments, const Vec3& spin, double dt) {
  if (integrator == Integrator::kRk45 || integrator == Integrator::kBackwardEuler) return 1;
  const Vec3 coupling = gyroscopic_coupling(moments);
  Vec3 rate = gyroscopic_acceleration(coupling, spin);
  if (integrator == Integrator::kMidpoint) rate = gyroscopic_acceleration(coupling, spin + rate * (dt / 2));
  const Vec3 after = spin + rate * dt;
  const double was = dot(spin, times(moments, spin)), would_be = dot(after, times(moments, after));
  return would_be > was ? std::sqrt(was / would_be) : 1;
}

KILN_HOT bool fly(const Scheme& scheme, const Vec3& gravity, const Vec3& moments, Motion& motion, double dt,
                  int& retries) {
  const Vec3 gain = gravity * dt;
  motion.pose.position += (motion.velocity.linear + gain * weight_of_acceleration(scheme.integrator)) * dt;
  motion.velocity.linear += gain;
  return motion.velocity.angular == Vec3{} ||
         turn(scheme, moments, motion.pose.rotation, motion.velocity.angular, dt, retries);
}

}  // namespace kiln
