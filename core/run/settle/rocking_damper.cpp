#include "core/run/settle/rocking_damper.h"

namespace kiln {
namespace {

// These are chosen, as a trade between settling soon and stopping what was on its way to a lower place.
constexpr double kSlowShare = 0.03;  // of a body's natural speed, which is 2.2 m/s for half a metre
constexpr double kSecondsBeforeDamping = 1;
constexpr double kDampingRate = 6;  // 1/s

}  // namespace

void RockingDamper::damp(const Model& model, State& state) {
  calms_.resize(state.bodies.size());
  for (const BodyId id : state.awake) {
    BodyState& body = state.bodies[id];
    Calm& calm = calms_[id];
    const double speed = surface_speed(model, id, body.expected);
    const bool is_slow = speed < kSlowShare * model.natural_speed(model.bodies[id].collider->size);
    const bool is_fading = calm.seconds >= kSecondsBeforeDamping && speed <= calm.peak_speed;
    calm = is_slow ? Calm{calm.seconds + model.step, std::max(calm.peak_speed, speed)} : Calm{};
    if ((is_fading || body.wedged_for >= kSecondsBeforeDamping) && body.support != Twist{})
      body.motion.velocity.angular *= 1 / (1 + kDampingRate * model.step);
  }
}

}  // namespace kiln
