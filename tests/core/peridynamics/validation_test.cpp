// The solver alone, against theory and an experiment.
#include <gtest/gtest.h>

#include <numbers>

#include "core/peridynamics/fragments.h"
#include "core/peridynamics/loading.h"

namespace kiln::peridynamics {
namespace {

constexpr BrittleMaterial kGlass{2500, 70e9, 8};

Lattice block(const Vec3& size, double spacing) {
  return {build_collider({{{Box{size / 2}}}}, {}), {size / -2, size / 2}, spacing};
}

std::vector<std::uint32_t> points_where(const Lattice& lattice, const std::function<bool(const Vec3&)>& is_chosen) {
  std::vector<std::uint32_t> points;
  for (std::uint32_t point = 0; point < lattice.size(); ++point) {
    if (is_chosen(lattice.position(point))) points.push_back(point);
  }
  return points;
}

// Where the segment crosses the plane y = height, its x; otherwise not a number.
double crossing_x(const Vec3& a, const Vec3& b, double height) {
  if ((a.y < height) == (b.y < height)) return std::numeric_limits<double>::quiet_NaN();
  return a.x + (b.x - a.x) * (height - a.y) / (b.y - a.y);
}

// The lowest note of a free bar has the period of sound's way there and back.
TEST(Peridynamics, ABarCarriesWavesAtTheSpeedOfSound) {
  constexpr double kLength = 0.15;
  for (const Vec3& size : {Vec3{kLength, 0.008, 0.008}, Vec3{kLength, 0.003, 0.012}}) {
    const Lattice lattice = block(size, 0.001);
    BrittleSolid bar(lattice, kGlass, 1);
    const auto mode = [&](std::uint32_t point) {
      return std::sin(std::numbers::pi * lattice.position(point).x / kLength);
    };
    for (std::uint32_t point = 0; point < lattice.size(); ++point)
      bar.apply_impulse(point, kUnitX * (1e-3 * bar.point_mass() * mode(point)));
    const auto amplitude = [&] {
      double sum = 0;
      for (std::uint32_t point = 0; point < lattice.size(); point += 7) sum += bar.displacement(point).x * mode(point);
      return sum;
    };
    int steps = 0;
    for (; amplitude() >= 0; ++steps) bar.step();
    EXPECT_NEAR(kLength / (steps * bar.time_step()) / kGlass.wave_speed(), 1, 0.03) << "at a thickness of " << size.y;
  }
}

// A plate with a crack of length 2a through its middle, pulled across it. Griffith's stress is sqrt(E G / (pi a)), and
// the plate's finite width lowers it by sqrt(cos(pi a / width)) (Feddersen).
TEST(Peridynamics, ANotchedPlateBreaksAtGriffithsLoad) {
  constexpr double kWidth = 0.08, kHeight = 0.16, kHalfCrack = 0.016;
  const double griffith = std::sqrt(kGlass.youngs_modulus * kGlass.fracture_energy / (std::numbers::pi * kHalfCrack) *
                                    std::cos(std::numbers::pi * kHalfCrack / kWidth));
  for (const double spacing : {0.002, 0.00125}) {
    const double thickness = 4 * spacing;
    const Lattice lattice = block({kWidth, kHeight, thickness}, spacing);
    const auto breaks_at = [&](double share) {
      BrittleSolid plate(lattice, kGlass, 1);
      plate.cut([&](const Vec3& a, const Vec3& b) { return std::abs(crossing_x(a, b, 0)) < kHalfCrack; });
      const Vec3 pull = kUnitY * (share * griffith * kWidth * thickness);
      const double grip = kHeight / 2 - 3 * spacing;
      press(plate, std::array{Platen{points_where(lattice, [&](const Vec3& p) { return p.y > grip; }), pull},
                              Platen{points_where(lattice, [&](const Vec3& p) { return p.y < -grip; }), -pull}});
      const std::vector<std::uint32_t> labels = label_pieces(plate, 100, 100);
      return std::ranges::max(labels) > 0;
    };
    EXPECT_FALSE(breaks_at(0.85)) << "at a spacing of " << spacing;
    EXPECT_TRUE(breaks_at(1.15)) << "at a spacing of " << spacing;
  }
}

// In degrees from the x axis: the straight line that fits the points best, if they run mostly along y.
double slant_of(const std::vector<Vec3>& points) {
  Vec3 mean, moments;
  for (const Vec3& point : points) mean += point / static_cast<double>(points.size());
  for (const Vec3& point : points) moments += (point - mean) * (point.y - mean.y);
  return std::atan2(moments.y, moments.x) * 180 / std::numbers::pi;
}

// Kalthoff and Winkler 1988, "Failure Mode Transition at High Rates of Shear Loading".
TEST(Peridynamics, KalthoffAndWinklersCracksRunAtSeventyDegrees) {
  constexpr double kNotch = 0.025, kSpeed = 16;
  for (const double spacing : {0.1 / 64, 0.1 / 80}) {
    const Lattice lattice = block({0.1, 0.2, 0.009}, spacing);
    BrittleSolid plate(lattice, {8000, 191e9, 42.4e3}, 1);
    plate.cut(
        [](const Vec3& a, const Vec3& b) { return crossing_x(a, b, kNotch) < 0 || crossing_x(a, b, -kNotch) < 0; });
    const std::vector<std::uint32_t> edge =
        points_where(lattice, [&](const Vec3& p) { return p.x < -0.05 + 3 * spacing && std::abs(p.y) < kNotch; });
    for (int step = 0; step * plate.time_step() < 100e-6; ++step) {
      for (const std::uint32_t point : edge)
        plate.apply_impulse(point, kUnitX * ((kSpeed - plate.velocity(point).x) * plate.point_mass()));
      plate.step();
    }
    for (const double side : {-1.0, 1.0}) {
      std::vector<Vec3> crack;
      for (std::uint32_t point = 0; point < lattice.size(); ++point) {
        const Vec3 place = lattice.position(point), from_tip{place.x, place.y * side - kNotch, 0};
        // Within a horizon of the notch, damage has no direction.
        if (plate.damage(point) > 0.3 && from_tip.y > 3 * spacing) crack.push_back(from_tip);
      }
      ASSERT_GT(crack.size(), 100);
      EXPECT_NEAR(slant_of(crack), 70, 8) << "at a spacing of " << spacing;
    }
  }
}

}  // namespace
}  // namespace kiln::peridynamics
