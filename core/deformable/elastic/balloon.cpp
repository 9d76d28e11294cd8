#include "core/deformable/elastic/balloon.h"

namespace kiln {

Balloon::Balloon(const Shell& shell, std::span<const Vec3> rest, std::span<const SheetEdge> edges, double air_pressure,
                 double damping_time)
    : shell_(shell), rest_volume_(volume_of(rest)), air_pressure_(air_pressure), damping_time_(damping_time) {
  // A stiffness of area / length^2 makes the sheet equally stiff at any size of triangle: Van Gelder 1998, "Approximate
  // Simulation of Elastic Membranes by Triangulated Spring Meshes".
  for (const SheetEdge& edge : edges) {
    double area = 0;
    for (const std::uint32_t wing : edge.wings) area += wing == kNone ? 0 : area_of(rest, edge.from, edge.to, wing);
    const double span = length(rest[edge.to] - rest[edge.from]);
    springs_.push_back({edge.from, edge.to, shell.stretch_stiffness * area / square(span), span});
  }
}

double Balloon::volume_of(std::span<const Vec3> points) const {
  double sum = 0;
  for (const auto& [a, b, c] : shell_.triangles)
    sum += determinant({points[a] - points[0], points[b] - points[0], points[c] - points[0]});
  return sum / 6;
}

// Boyle's law, continued linearly where an iterate crushes the shell to under 5% of its volume.
Balloon::Gas Balloon::gas_in(double volume) const {
  const double within = std::max(volume, 0.05 * rest_volume_), beyond = within - volume;
  const double amount = (air_pressure_ + shell_.pressure) * rest_volume_;
  const double pressure = amount / within - air_pressure_, stiffness = amount / square(within);
  const double energy = air_pressure_ * (within - rest_volume_) - amount * math::log(within / rest_volume_);
  return {energy + (pressure + stiffness * beyond / 2) * beyond, pressure + stiffness * beyond, stiffness};
}

double Balloon::begin(const DeformableState& state) {
  double energy = gas_in(volume_of(state.points)).energy;
  for (Spring& spring : springs_) {
    spring.start_stretch = length(state.points[spring.to] - state.points[spring.from]) - spring.rest_length;
    energy += spring.stiffness * square(spring.start_stretch) / 2;
  }
  return energy;
}

void Balloon::add_terms(const DeformableState& /*state*/, const Trial& trial, const Terms& terms) const {
  const StrainDamping damping(damping_time_, trial.dt);
  for (const Spring& spring : springs_) {
    const Vec3 span = trial.points[spring.to] - trial.points[spring.from], along = normalized_or(span, kUnitX);
    const double now = std::max(length(span), 1e-9 * spring.rest_length);
    const double stiffness = spring.stiffness * damping.stiffer;
    const double stretch = now - spring.rest_length - damping.retained * spring.start_stretch;
    terms.add_gradient(spring.to, along * (stiffness * stretch));
    terms.add_gradient(spring.from, along * (-stiffness * stretch));
    if (!terms.system.wants_hessian) continue;
    const double taut = stiffness * std::clamp(stretch / now, 0.0, 1.0);
    const Mat3 block = plus_diagonal(outer(along * (stiffness - taut), along), taut);
    terms.add_block(spring.to, spring.to, block);
    terms.add_block(spring.from, spring.from, block);
    terms.add_block(spring.to, spring.from, block * -1);
  }

  std::vector<Vec3> growth(trial.points.size());  // of the volume, as each point moves
  for (const Triangle& triangle : shell_.triangles) {
    const Vec3& corner = trial.points[triangle[0]];
    const Vec3 third = cross(trial.points[triangle[1]] - corner, trial.points[triangle[2]] - corner) / 6;
    for (const std::uint32_t point : triangle) growth[point] += third;
  }
  const Gas gas = gas_in(volume_of(trial.points));
  for (std::uint32_t point = 0; point < growth.size(); ++point) {
    terms.add_gradient(point, growth[point] * -gas.pressure);
    growth[point] *= std::sqrt(gas.stiffness);
  }
  if (terms.system.wants_hessian) terms.system.rank_ones.push_back({terms.first, std::move(growth)});
}

}  // namespace kiln
