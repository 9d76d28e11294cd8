// Times whole steps of a brittle block of 100,000 points on one thread, for scripts/benchmark-brittle.
#include <chrono>
#include <iostream>

#include "core/base/parallel.h"
#include "core/peridynamics/solid.h"

int main() try {
  using namespace kiln;
  constexpr int kSteps = 200;
  const Vec3 half{0.05, 0.025, 0.01};
  const peridynamics::Lattice lattice(build_collider({{{Box{half}}}}, {}), {-half, half}, 0.001);
  run_with_threads(1, [&] {
    peridynamics::BrittleSolid solid(lattice, {2500, 70e9, 8}, 1);
    solid.apply_impulse(0, kUnitX * solid.point_mass());
    const auto start = std::chrono::steady_clock::now();
    for (int step = 0; step < kSteps; ++step) solid.step();
    const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
    std::cout << taken.count() / (kSteps * static_cast<double>(solid.bond_count())) << " ns for a bond and step\n";
  });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
