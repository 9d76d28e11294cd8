#include "core/deformable/elastic/solid.h"

#include "core/deformable/elastic/polar.h"

namespace kiln {
namespace {

constexpr double kCrushedVolume = 0.2;  // of that at rest

Mat3 edges_from_first(std::span<const Vec3> x, const Tetrahedron& at) {
  return {x[at[1]] - x[at[0]], x[at[2]] - x[at[0]], x[at[3]] - x[at[0]]};
}

Mat3 symmetric_part(const Mat3& m) { return (m + transposed(m)) * 0.5; }

}  // namespace

struct Solid::Strained {
  Mat3 deformation, rotation;
  Mat3 distortion;  // the part of the strain that keeps the volume, along the element's own axes
  double mean = 0, swell = 0;
  double borne = 1;  // the share of the distortion that is within the yield stress
};

Solid::Solid(const SoftSolid& solid, std::span<const Vec3> rest, double damping_time)
    : mu_(solid.youngs_modulus / (2 + 2 * solid.poissons_ratio)),
      lambda_(2 * mu_ * solid.poissons_ratio / (1 - 2 * solid.poissons_ratio)),
      yield_strain_(std::sqrt(2.0 / 3) * solid.yield_stress / (2 * mu_)),
      damping_time_(damping_time) {
  for (const Tetrahedron& points : solid.tetrahedra) {
    const Mat3 edges = edges_from_first(rest, points);
    elements_.push_back({points, std::abs(determinant(edges)) / 6, inverse(edges)});
    cell_ = std::max(cell_, length(edges.x));
  }
}

double Solid::begin(const ItemState& state) {
  double energy = 0;
  crushed_.assign(state.points.size(), false);
  for (std::size_t e = 0; e < elements_.size(); ++e) {
    Element& element = elements_[e];
    element.to_relaxed = state.plastic_forms.empty() ? element.to_rest : element.to_rest * state.plastic_forms[e];
    const Mat3 deformation = edges_from_first(state.points, element.points) * element.to_relaxed;
    element.start_strain = symmetric_part(transposed(nearest_rotation(deformation)) * deformation) - kIdentity;
    element.start_swell = determinant(deformation) - 1;
    energy += element.volume * (mu_ * norm_squared(element.start_strain) + lambda_ * square(element.start_swell) / 2);
    if (element.start_swell > kCrushedVolume - 1) continue;
    for (const std::uint32_t point : element.points) crushed_[point] = true;
  }
  return energy;
}

// The rotation is the one that best carries the retained form onto the present one, so turning is never damped.
Solid::Strained Solid::strain_of(const Element& element, const Trial& trial, const Viscosity& viscosity) const {
  const Mat3 deformation = edges_from_first(trial.points, element.points) * element.to_relaxed;
  const Mat3 retained = plus_diagonal(element.start_strain * viscosity.retained, 1);
  const Mat3 rotation = nearest_rotation(deformation * retained);
  const Mat3 strain = transposed(rotation) * deformation - retained;
  const double mean = trace_of(strain) / 3;
  Strained strained{deformation, rotation, plus_diagonal(strain, -mean), mean,
                    determinant(deformation) - 1 - viscosity.retained * element.start_swell};
  const double size = norm_squared(strained.distortion) * square(viscosity.stiffer);
  if (size > square(yield_strain_)) strained.borne = yield_strain_ / std::sqrt(size);
  return strained;
}

void Solid::add_terms(const ItemState& /*state*/, const Trial& trial, const Terms& terms) const {
  const Viscosity viscosity(damping_time_, trial.dt);
  for (const Element& element : elements_) {
    const auto [deformation, rotation, distortion, mean, swell, borne] = strain_of(element, trial, viscosity);
    const double mu = mu_ * viscosity.stiffer * element.volume, lambda = lambda_ * viscosity.stiffer * element.volume;
    const double distorted = norm_squared(distortion);
    const Mat3 swelling = cofactors(deformation), rows = transposed(element.to_relaxed);
    const std::array<Vec3, 4> slopes{-(rows.x + rows.y + rows.z), rows.x, rows.y, rows.z};
    const Mat3 stress = rotation * plus_diagonal(distortion * borne, mean) * (2 * mu) + swelling * (lambda * swell);
    terms.system.energy += mu * (borne * (2 - borne) * distorted + 3 * square(mean)) + lambda * square(swell) / 2;
    for (int i = 0; i < 4; ++i) terms.pull(element.points[i], stress * slopes[i]);
    if (!terms.system.wants_hessian) continue;

    // That of a linear material, turned; and an element under stress also resists turning.
    const double stressed = borne * std::sqrt(distorted) + std::abs(mean) + std::abs(lambda * swell) / (2 * mu);
    const double shear = mu * borne, turning = mu * std::min(stressed, 1.0), bulk = (mu - shear) * 2 / 3;
    std::array<Vec3, 4> turned, swelled;
    for (int i = 0; i < 4; ++i) turned[i] = rotation * slopes[i], swelled[i] = swelling * slopes[i];
    for (int i = 0; i < 4; ++i) {
      for (int j = 0; j <= i; ++j) {
        Mat3 block = outer(turned[j] * (shear - turning), turned[i]) + outer(swelled[i] * lambda, swelled[j]);
        if (bulk > 0) block = block + outer(turned[i] * bulk, turned[j]);
        terms.couple(element.points[i], element.points[j],
                     plus_diagonal(block, (shear + turning) * dot(slopes[i], slopes[j])));
      }
    }
  }
}

// The distortion that was not borne becomes part of the form at rest, at the same volume.
void Solid::finish(ItemState& state, const Trial& trial) const {
  if (yield_strain_ == kInfinity) return;
  const Viscosity viscosity(damping_time_, trial.dt);
  for (std::size_t e = 0; e < elements_.size(); ++e) {
    const Strained strained = strain_of(elements_[e], trial, viscosity);
    if (strained.borne == 1 || determinant(strained.deformation) < kCrushedVolume) continue;
    const Mat3 stretch = symmetric_part(transposed(strained.rotation) * strained.deformation);
    const Mat3 flow = inverse(stretch) * (stretch - symmetric_part(strained.distortion) * (1 - strained.borne));
    if (!(determinant(flow) > 0)) continue;
    state.plastic_forms.resize(elements_.size(), kIdentity);
    const Mat3 form = state.plastic_forms[e] * flow;
    state.plastic_forms[e] = form * (1 / math::cbrt(determinant(form)));
  }
}

}  // namespace kiln
