// The air alone, against theory.
#include <gtest/gtest.h>

#include <numbers>

#include "core/air/air.h"
#include "core/base/random.h"

namespace kiln::air {
namespace {

constexpr double kDt = 1.0 / 600;

void run(Air& air, Surroundings& around, double seconds, const std::function<void()>& before_each = {}) {
  around.dt = kDt;
  around.usual_gravity = 9.81;
  for (const double end = around.time + seconds - kDt / 2; around.time < end;) {
    if (before_each) before_each();
    around.time += kDt;
    ASSERT_TRUE(air.keep_up(around));
  }
}

// Calls visit(position, velocity, contents) for each cell.
template <class State, class Visit>
void for_air(State& state, const Visit& visit) {
  for (std::size_t tile = 0; tile < state.keys.size(); ++tile) {
    for_cells([&](int cell, int x, int y, int z) {
      visit((corner_of(state.keys[tile]) + Vec3{x + 0.5, y + 0.5, z + 0.5}) * state.cell_size,
            state.velocity[tile][cell], state.contents[tile][cell]);
    });
  }
}

TEST(Air, FlowsRoundABallAsThePotentialSolutionDoes) {
  constexpr double kRadius = 0.3;
  const Collider ball = build_collider({{{Sphere{kRadius}}}}, {});
  for (const bool is_wind : {false, true}) {
    const AirDescription description{.cell_size = 0.04};
    Air air(description);
    air.add({.radius = 1.3, .contents = {1, 0, 0, 0}});
    const Vec3 velocity{0.6, 0.8, 0};  // of the ball against the air
    const Obstacle obstacle{0, &ball, {is_wind ? Vec3{} : velocity * -kDt}, {}, {}, !is_wind};
    Surroundings around{.obstacles_in = [&](const Aabb& /*box*/) { return std::vector{obstacle}; }};
    if (is_wind) around.wind = [&](const Vec3& /*point*/) { return -velocity; };
    run(air, around, kDt);
    for (const Vec3& direction : {velocity, -velocity, kUnitZ, normalized(Vec3{1, 0, 1})}) {
      for (const double distance : {1.3, 1.6, 2.0}) {
        const Vec3 dipole = (direction * (3 * dot(velocity, direction)) - velocity) / (2 * distance * square(distance));
        EXPECT_LT(length(air.at(direction * (distance * kRadius)) - dipole), 0.08 * length(dipole));
      }
    }
  }
}

// A ring with a Gaussian core, whose speed is that of Saffman 1970, "The Velocity of Viscous Vortex Rings".
TEST(Air, AVortexRingKeepsItsSpeedOverTenDiameters) {
  constexpr double kRadius = 0.3, kCore = 0.096, kSpeed = 1;
  const double circulation = 4 * std::numbers::pi * kRadius * kSpeed / (std::log(8 * kRadius / kCore) - 0.558);
  const AirDescription description{.cell_size = 0.02};
  Air air(description);
  Surroundings around;
  air.add({.radius = 2.5 * kRadius, .contents = {1, 0, 0, 0}});
  run(air, around, kDt);
  AirState state = air.state();
  for_air(state, [&](const Vec3& point, Float4& velocity, Float4& contents) {
    // The law of Biot and Savart.
    constexpr int kPieces = 32;
    Vec3 sum;
    for (int k = 0; k < kPieces; ++k) {
      const double angle = 2 * std::numbers::pi * k / kPieces;
      const Vec3 out{0, std::cos(angle), std::sin(angle)}, from = point - out * kRadius;
      const double far = length(from) / kCore;
      const double share = std::erf(far) - 2 * std::numbers::inv_sqrtpi * far * std::exp(-square(far));
      sum += cross(cross(kUnitX, out), from) * (share / std::pow(length(from), 3));
    }
    velocity = to_float4(sum * (circulation * kRadius / (2 * kPieces)));
    const bool is_in_core = std::hypot(point.x, length(reject(point, kUnitX)) - kRadius) < kCore;
    contents = Float4{is_in_core ? 0.1F : 0, 0, 0, 0};
  });
  ASSERT_TRUE(air.restore(state));
  const auto place = [&] {
    double moment = 0, sum = 0;
    for_air(air.state(), [&](const Vec3& point, Float4 velocity, Float4 /*contents*/) {
      const double weight = square(square(length_squared(to_vec3(velocity))));
      moment += point.x * weight;
      sum += weight;
    });
    return moment / sum;
  };
  std::vector<double> speeds;  // over each diameter
  for (double x = 0; speeds.size() < 10;) {
    const double start = air.state().time, before = x;
    while ((x = place()) < 2 * kRadius * static_cast<double>(speeds.size() + 1)) {
      ASSERT_LT(air.state().time, 10);
      run(air, around, 0.1);
    }
    speeds.push_back((x - before) / (air.state().time - start));
  }
  EXPECT_NEAR(speeds[0], kSpeed, 0.1 * kSpeed);
  // A Gaussian core is not steady. It settles in the first diameter, and loses as much speed then on a finer grid.
  EXPECT_GT(speeds.back(), 0.9 * speeds[1]);
}

// Morton, Taylor and Turner 1956, "Turbulent Gravitational Convection from Maintained and Instantaneous Sources". A
// plume's top-hat radius grows by 6/5 of its entrainment coefficient, which is measured at 0.10 to 0.16, and its speed
// falls as the cube root of that radius.
TEST(Air, APlumeSpreadsAndSlowsAsMortonTaylorAndTurnerFound) {
  const AirDescription description{.cell_size = 0.05};
  Air air(description);
  Surroundings around{.gravity = {0, -9.81, 0}};
  RandomStream random(1);
  const auto draw = [&](double size) {
    return Vec3{random.between(-size, size), random.between(-size, size), random.between(-size, size)};
  };
  const auto emit = [&] { air.add({reject(draw(0.06), kUnitY), 0.08, draw(0.6), {0, 0, 2, 0}}); };
  // Far enough above the last height, the plume is let go.
  const auto run_under_a_vent = [&] {
    run(air, around, 0.15, emit);
    AirState state = air.state();
    for_air(state,
            [](const Vec3& point, Float4& /*velocity*/, Float4& contents) { contents *= point.y < 2.6 ? 1.0F : 0.0F; });
    ASSERT_TRUE(air.restore(std::move(state)));
  };
  constexpr int kLooks = 60, kAcross = 40;
  const std::array heights{1.0, 2.0};
  std::array<std::vector<double>, 2> mean;
  for (std::vector<double>& own : mean) own.resize(kAcross * kAcross);
  for (int look = -30; look < kLooks; ++look) {
    run_under_a_vent();
    for (int level = 0; look >= 0 && level < 2; ++level) {
      for (int i = 0; i < kAcross * kAcross; ++i) {
        const int row = i / kAcross;
        mean[level][i] += air.at({0.05 * (i % kAcross) - 1, heights[level], 0.05 * row - 1}).y / kLooks;
      }
    }
  }
  std::array<double, 2> radii, speeds;
  for (int level = 0; level < 2; ++level) {
    double volume = 0, momentum = 0;
    // The slow air around it is left out, and a Gaussian profile's share of each flux is put back.
    constexpr double kEdge = 0.15;
    const double least = kEdge * std::ranges::max(mean[level]);
    for (const double speed : mean[level]) {
      if (speed < least) continue;
      volume += speed * square(0.05) / (1 - kEdge);
      momentum += square(speed * 0.05) / (1 - square(kEdge));
    }
    radii[level] = volume / std::sqrt(std::numbers::pi * momentum);
    speeds[level] = momentum / volume;
  }
  const double entrainment = (radii[1] - radii[0]) / (heights[1] - heights[0]) / 1.2;
  EXPECT_GT(entrainment, 0.10);
  EXPECT_LT(entrainment, 0.16);
  EXPECT_NEAR(speeds[1] / speeds[0] / std::cbrt(radii[0] / radii[1]), 1, 0.1);
}

}  // namespace
}  // namespace kiln::air
