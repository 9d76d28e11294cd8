// Known answers that a coarse step or a coarse mesh would miss, at the default quality.
#include <gtest/gtest.h>

#include "core/mesh/tetrahedra/tetrahedralize.h"
#include "tests/core/deformable/soft_scene.h"

namespace kiln::testing {
namespace {

// In the cells that a scene's soft body gets.
DeformableDescription filled_box(const Vec3& size, const Pose& pose, std::optional<double> cell, double modulus,
                                 double poissons_ratio) {
  const DeformableDescription outline = soft_box(size / -2, size, {1, 1, 1}, modulus);
  SolidMesh mesh = tetrahedralize({outline.points, std::get<SoftSolid>(outline.form).boundary}, cell);
  for (Vec3& point : mesh.points) point = to_parent(pose, point);
  return {.form = SoftSolid{.tetrahedra = mesh.tetrahedra,
                            .boundary = boundary_of(mesh.tetrahedra),
                            .youngs_modulus = modulus,
                            .poissons_ratio = poissons_ratio,
                            .cells = mesh.cells},
          .points = mesh.points};
}

void expect_no_gain(const Baked& baked, double share) {
  for (std::size_t f = 1; f < baked.frames.size(); ++f)
    ASSERT_LT(baked.energy(f) - baked.energy(f - 1), share * baked.energy(0)) << f;
}

// The fraction of a drop by which an undamped solid rises again.
double rebound_of(DeformableDescription solid, double drop) {
  const double fall = std::sqrt(2 * drop / kGravity);
  SoftScene scene(2.3 * fall, 0);
  scene.add_ground();
  scene.add_deformable(std::move(solid)).damping_time = 0;
  const Baked baked = scene.bake();
  double peak = 0;
  for (const Frame& frame : baked.frames) {
    if (frame.when.simulation_time > fall) peak = std::max(peak, mean_of(frame.deformables[0].points).y);
  }
  return 1 - (mean_of(baked.frames[0].deformables[0].points).y - peak) / drop;
}

TEST(SoftBodies, BendAsABeamAtAnyPoissonsRatio) {
  for (const auto& [poissons_ratio, cell] : {std::pair(0.0, 0.02), {0.3, 0.02}, {0.48, 0.02}, {0.3, 0.04}}) {
    SoftScene scene(0.6);
    DeformableDescription& beam =
        scene.add_deformable(filled_box({0.4, 0.04, 0.04}, {{0.2, 0, 0}}, cell, 3e7, poissons_ratio));
    beam.damping_time = 0.03;
    beam.pins = {pin_where(beam, [](const Vec3& p) { return p.x < 1e-6; })};
    const Baked baked = scene.bake();
    const double droop = -0.02 - bounds_around(baked.frames.back().deformables[0].points).low.y;
    const double expected = 1.5 * 1000 * kGravity * std::pow(0.4, 4) / (3e7 * square(0.04));
    EXPECT_NEAR(droop, expected, 0.1 * expected) << poissons_ratio << " " << cell;
  }
}

TEST(SoftBodies, KeepMostOfABounce) {
  EXPECT_NEAR(rebound_of(filled_box({0.06, 0.3, 0.06}, {{0, 0.4, 0}}, 0.02, 3e6, 0), 0.25), 0.9, 0.1);
}

TEST(Shells, KeepMostOfABounce) {
  DeformableDescription ball = shell_ball({0, 0.75, 0}, 0.15, 8000);
  std::get<Shell>(ball.form).stretch_stiffness = 1e5;
  EXPECT_NEAR(rebound_of(ball, 0.6), 0.9, 0.1);
}

TEST(SoftBodies, GainNothingFromABlowOnALightSlat) {
  for (const double mass : {0.002, 0.02, 0.2}) {
    for (const double gap : {0.0, 0.02}) {  // under the slat
      SoftScene scene(0.08);
      scene.timing.fps = {200};
      scene.add_ground();
      scene.add("slat", box_of(0.3, 0.04, 0.1), {0, 0.02 + gap, 0}).mass = mass;
      const Pose pose{{0.12, 0.2, 0}, from_rotation_vector({0.35, 0, 0.5})};
      scene.add_deformable(filled_box(splat(0.1), pose, 0.034, 1e7, 0.3)).velocity = {0, -5, 0};
      const Baked baked = scene.bake();
      expect_no_gain(baked, 0.01);
      EXPECT_LT(baked.report.deepest_overlap.value, 0.002) << mass << " " << gap;
    }
  }
}

TEST(Ropes, WhippedByAFreeBatonShowNoRiseOfEnergy) {
  SoftScene scene(0.4);
  scene.gravity = {};
  scene.timing.fps = {100};
  BodyDescription& baton = scene.add("baton", box_of(0.6, 0.04, 0.04), {});
  baton.mass = 1;
  baton.angular_velocity = {0, 3, 22};
  scene.add_deformable(rope_between({0.3, 0, 0.03}, {0.3, 0, 0.5}, 12)).pins = {{{0}, 0}};
  const Baked baked = scene.bake();
  expect_no_gain(baked, 1e-3);
  EXPECT_GT(baked.energy(40), 0.9 * baked.energy(0));
}

TEST(Cloth, ThatIsStiffAndSpinsGainsNoEnergyAtDraft) {
  for (const double spin : {3, 6, 10}) {
    SoftScene scene(2);
    scene.gravity = {};
    scene.solver.quality = Quality::kDraft;
    DeformableDescription& sheet = scene.add_deformable(cloth_grid({}, kUnitX * 0.3, kUnitY * 0.2, 4, 3));
    Cloth& canvas = std::get<Cloth>(sheet.form);
    canvas.stretch_stiffness = 2e4;
    canvas.shear_stiffness = 400;
    canvas.bend_stiffness = 3e-4;
    sheet.angular_velocity = {1, spin, 2};
    const Baked baked = scene.bake();
    for (std::size_t f = 1; f < baked.frames.size(); ++f)
      ASSERT_LT(baked.energy(f), 1.005 * baked.energy(0)) << spin << " rad/s, frame " << f;
  }
}

// A limp strip of length L that hangs by h from a smooth table slides h (cosh(t sqrt(g / L)) - 1).
TEST(Deformables, RunFreelyOverASharpEdge) {
  for (DeformableDescription strip : {cloth_grid({}, kUnitX, kUnitZ * 0.03, 100, 3), rope_between({}, kUnitX, 100)}) {
    if (auto* rope = std::get_if<Rope>(&strip.form)) rope->radius = 0.001;
    if (auto* cloth = std::get_if<Cloth>(&strip.form)) cloth->bend_stiffness = 1e-7;
    for (const Vec3& point : strip.points)
      strip.start_points.push_back({std::min(point.x - 0.799, 0.001), std::min(0.801 - point.x, 0.001), point.z});
    SoftScene scene(0.44, 0);
    scene.add_fixed("table", box_of(2, 1, 1), {-1, -0.5, 0});
    scene.add_deformable(strip);
    const double slid = scene.bake().frames.back().deformables[0].points[0].x + 0.799;
    const double expected = 0.2 * (std::cosh(0.44 * std::sqrt(kGravity)) - 1);
    EXPECT_NEAR(slid, expected, 0.15 * expected) << strip.form.index();
  }
}

TEST(Cloth, ThatIsPinnedToAFreeBodyStopsItAtAWall) {
  SoftScene scene(0.8, 0);
  scene.add_ground();
  scene.add_fixed("wall", cube_of(1), {0.5, 0.5, 0});
  BodyDescription& cart = scene.add("cart", cube_of(0.2), {-0.6, 0.1, 0});
  cart.mass = 1;
  cart.velocity = kUnitX;
  DeformableDescription& banner = scene.add_deformable(cloth_grid({-0.49, 0.17, 0}, kUnitX * 0.2, kUnitY * -0.1, 8, 4));
  banner.pins = {pin_where(banner, [](const Vec3& p) { return p.y > 0.169; })};
  banner.pins[0].body = 0;
  double reach = -1;
  for (const Frame& frame : scene.bake().frames)
    reach = std::max(reach, bounds_around(frame.deformables[0].points).high.x);
  EXPECT_NEAR(reach, -0.005, 0.005);
}

TEST(Hammock, LetsNoGrainThroughAtDraft) {
  SoftScene scene(0.6);
  scene.solver.quality = Quality::kDraft;
  for (int i = 0; i < 150; ++i) {
    const int column = i % 25, layer = i / 25, row = column / 5;
    scene.add(
        "grain" + std::to_string(100 + i), Sphere{0.012},
        {0.44 + 0.03 * (column % 5) + 0.002 * (layer % 2), 0.3 + 0.03 * layer, 0.44 + 0.03 * row + 0.001 * layer});
  }
  DeformableDescription& cloth = scene.add_deformable(cloth_grid({}, kUnitX, kUnitZ, 12, 12));
  cloth.pins = {pin_where(cloth, [](const Vec3& p) { return std::min(p.x, p.z) == 0 || std::max(p.x, p.z) == 1; })};
  const Baked baked = scene.bake();
  const double lowest = bounds_around(baked.frames.back().deformables[0].points).low.y;
  for (const BodySample& grain : baked.frames.back().bodies) {
    const Vec3& at = grain.pose.position;
    const bool is_past_the_hem = std::min(at.x, at.z) < 0 || std::max(at.x, at.z) > 1;
    EXPECT_TRUE(at.y > lowest || is_past_the_hem) << at.x << " " << at.y << " " << at.z;
  }
}

TEST(Deformables, CountInTheReportsResidual) {
  SoftScene scene(0.4);
  DeformableDescription& cloth = scene.add_deformable(cloth_grid({}, kUnitX, kUnitZ, 8, 8));
  cloth.pins = {{{0, 8, 72, 80}}};
  const Report report = scene.bake().report;
  EXPECT_GT(report.worst_residual.value, 0.01 * report.tolerance);
  EXPECT_LT(report.worst_residual.value, 3 * report.tolerance);
}

}  // namespace
}  // namespace kiln::testing
