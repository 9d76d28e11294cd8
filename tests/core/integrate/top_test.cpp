// What holds up a spinning top does no work on it.
#include "tests/core/rigid/joints/jointed_scene.h"

namespace kiln::testing {
namespace {

constexpr double kStem = 0.04;

// Its tip is at the origin, and its frames fall on steps.
JointedScene top_of(const Shape& shape, Quality quality, double spin, double friction) {
  JointedScene scene(1, friction);
  scene.solver.quality = quality;
  scene.solver.integrator = Integrator::kBackwardEuler;
  scene.timing.fps = {30, 1};
  const Quat lean = about_axis(kUnitZ, 0.35);
  const Vec3 axis = rotate(lean, kUnitY);
  scene.add("top", shape, axis * kStem, lean).angular_velocity = axis * spin;
  return scene;
}

Shape pointed_top() {
  std::vector<Vec3> points{kUnitY * -kStem};
  for (int corner = 0; corner < 8; ++corner) {
    for (const double y : {0.0, 0.01}) points.push_back(rotate(about_axis(kUnitY, corner * kPi / 4), {0.05, y, 0}));
  }
  return {{Part{hull_of(points), {}}}};
}

Shape round_tipped_top() {
  return {
      {Part{Cylinder{0.05, 0.005}, {}}, Part{Capsule{0.004, kStem / 2 - 0.002}, {kUnitY * (0.002 - kStem / 2), {}}}}};
}

TEST(BackwardEuler, ATopOnlyLosesEnergy) {
  for (const Quality quality : {Quality::kDraft, Quality::kFilm}) {
    for (const double spin : {40.0, 150.0}) {
      for (const Shape& shape : {pointed_top(), round_tipped_top()}) {
        for (const double friction : {0.0, 0.8}) {
          JointedScene scene = top_of(shape, quality, spin, friction);
          scene.add_ground(kUnitY * -0.0003);
          const Baked baked = scene.bake();
          for (std::size_t frame = 5; frame < baked.frames.size(); frame += 5)
            EXPECT_LT(baked.energy(frame), baked.energy(frame - 5) * (1 + 1e-6)) << spin << ", friction " << friction;
        }
        JointedScene jointed = top_of(shape, quality, spin, 0);
        jointed.join(JointType::kBall, 0, kWorld, {});
        const Report report = jointed.bake().report;
        EXPECT_LT(report.largest_energy_rise.value, 1e-6 * report.first_energy) << spin;
      }
    }
  }
}

}  // namespace
}  // namespace kiln::testing
