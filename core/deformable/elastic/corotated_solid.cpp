#include "core/deformable/elastic/corotated_solid.h"

#include "core/deformable/elastic/polar_decomposition.h"

namespace kiln {
namespace {

constexpr double kCrushedVolume = 0.2;  // of the rest volume; chosen to be beyond any ordinary squash

// The five tetrahedra of a bent cube store three times the energy that its strain should have beyond the mean.
constexpr double kTetrahedronShare = 1.0 / 3;

Mat3 edges_from_first(std::span<const Vec3> x, const Tetrahedron& at) {
  return {x[at[1]] - x[at[0]], x[at[2]] - x[at[0]], x[at[3]] - x[at[0]]};
}

Mat3 symmetric_part(const Mat3& m) { return (m + transposed(m)) * 0.5; }

}  // namespace

struct CorotatedSolid::Strained {
  Mat3 deformation, rotation;
  Mat3 deviator;  // the deviatoric strain, along the element's own axes
  double mean = 0, dilation = 0;
  double elastic_share = 1;  // the fraction of the deviatoric strain that is within the yield stress
};

CorotatedSolid::CorotatedSolid(const SoftSolid& solid, std::span<const Vec3> rest, double damping_time)
    : mu_(solid.youngs_modulus / (2 + 2 * solid.poissons_ratio)),
      lambda_(2 * mu_ * solid.poissons_ratio / (1 - 2 * solid.poissons_ratio)),
      yield_strain_(std::sqrt(2.0 / 3) * solid.yield_stress / (2 * mu_)),
      damping_time_(damping_time) {
  for (const Tetrahedron& points : solid.tetrahedra) {
    const Mat3 edges = edges_from_first(rest, points), rows = transposed(inverse(edges));
    const double volume = std::abs(determinant(edges)) / 6;
    Element& element = elements_.emplace_back(
        Element{{}, {-(rows.x + rows.y + rows.z), rows.x, rows.y, rows.z}, volume, mu_ * volume, lambda_ * volume});
    for (const std::uint32_t point : points) element.points.push_back(point);
    cell_ = std::max(cell_, length(edges.x));
  }
  for (std::size_t first = 0, end = 0; first < solid.cells.size(); first = end) {
    while (end < solid.cells.size() && solid.cells[end] == solid.cells[first]) ++end;
    if (end > first + 1) add_cell(first, end);
  }
}

void CorotatedSolid::add_cell(std::size_t first, std::size_t end) {
  Element cell{.first = first, .end = end};
  for (std::size_t e = first; e < end; ++e) cell.volume += elements_[e].volume;
  for (Element& part : std::span(elements_).subspan(first, end - first)) {
    for (std::size_t i = 0; i < part.points.size(); ++i) {
      const std::size_t at = std::ranges::find(cell.points, part.points[i]) - cell.points.begin();
      if (at == cell.points.size()) cell.points.push_back(part.points[i]);
      cell.slopes[at] += part.slopes[i] * (part.volume / cell.volume);
    }
    // However nearly the solid keeps its volume, one tetrahedron of a cell may change its own.
    part.lambda = kTetrahedronShare * std::min(part.lambda, part.mu);
    part.mu *= kTetrahedronShare;
    cell.mu += mu_ * part.volume - part.mu;
    cell.lambda += lambda_ * part.volume - part.lambda;
  }
  elements_.push_back(cell);
}

Mat3 CorotatedSolid::Element::deformation(std::span<const Vec3> x) const {
  Mat3 sum;
  for (std::size_t i = 1; i < points.size(); ++i) sum = sum + outer(x[points[i]] - x[points[0]], slopes[i]);
  return sum * plastic_form;
}

// A stored state may list the tetrahedra alone. A cell has then flowed as they have in the mean.
Mat3 CorotatedSolid::plastic_form(const DeformableState& state, std::size_t element) const {
  if (state.plastic_forms.empty()) return kIdentity;
  if (element < state.plastic_forms.size()) return state.plastic_forms[element];
  Mat3 sum;
  for (std::size_t e = elements_[element].first; e < elements_[element].end; ++e)
    sum = sum + inverse(state.plastic_forms[e]) * elements_[e].volume;
  return inverse(sum) * math::cbrt(determinant(sum));
}

double CorotatedSolid::begin(const DeformableState& state) {
  double energy = 0;
  crushed_.assign(state.points.size(), false);
  for (std::size_t e = 0; e < elements_.size(); ++e) {
    Element& element = elements_[e];
    element.plastic_form = plastic_form(state, e);
    const Mat3 deformation = element.deformation(state.points);
    element.start_strain = symmetric_part(transposed(nearest_rotation(deformation)) * deformation) - kIdentity;
    element.start_dilation = determinant(deformation) - 1;
    energy += element.mu * norm_squared(element.start_strain) + element.lambda * square(element.start_dilation) / 2;
    if (element.start_dilation > kCrushedVolume - 1) continue;
    for (const std::uint32_t point : element.points) crushed_[point] = true;
  }
  return energy;
}

// The rotation is the one that best carries the retained form onto the present one, so turning is never damped.
CorotatedSolid::Strained CorotatedSolid::strain_of(const Element& element, const Trial& trial,
                                                   const StrainDamping& damping) const {
  const Mat3 deformation = element.deformation(trial.points);
  const Mat3 retained = plus_diagonal(element.start_strain * damping.retained, 1);
  const Mat3 rotation = nearest_rotation(deformation * retained);
  const Mat3 strain = transposed(rotation) * deformation - retained;
  const double mean = trace_of(strain) / 3;
  Strained strained{deformation, rotation, plus_diagonal(strain, -mean), mean,
                    determinant(deformation) - 1 - damping.retained * element.start_dilation};
  const double size = norm_squared(strained.deviator) * square(damping.stiffer);
  if (size > square(yield_strain_)) strained.elastic_share = yield_strain_ / std::sqrt(size);
  return strained;
}

void CorotatedSolid::add_terms(const DeformableState& /*state*/, const Trial& trial, const Terms& terms) const {
  const StrainDamping damping(damping_time_, trial.dt);
  for (const Element& element : elements_) {
    const auto [deformation, rotation, deviator, mean, dilation, elastic_share] = strain_of(element, trial, damping);
    const double mu = element.mu * damping.stiffer, lambda = element.lambda * damping.stiffer;
    const double distorted = norm_squared(deviator);
    const Mat3 swelling = cofactors(deformation);
    const std::size_t count = element.points.size();
    std::array<Vec3, 8> slopes, turned, swelled;
    for (std::size_t i = 0; i < count; ++i) slopes[i] = transposed_times(element.plastic_form, element.slopes[i]);
    const Mat3 stress =
        rotation * plus_diagonal(deviator * elastic_share, mean) * (2 * mu) + swelling * (lambda * dilation);
    for (std::size_t i = 0; i < count; ++i) terms.add_gradient(element.points[i], stress * slopes[i]);
    if (!terms.system.wants_hessian) continue;

    // The Hessian of a linear material, rotated, with a geometric stiffness that grows with the stress.
    const double stressed =
        elastic_share * std::sqrt(distorted) + std::abs(mean) + std::abs(lambda * dilation) / (2 * mu);
    const double shear = mu * elastic_share, turning = mu * std::min(stressed, 1.0), bulk = (mu - shear) * 2 / 3;
    for (std::size_t i = 0; i < count; ++i) {
      turned[i] = rotation * slopes[i];
      swelled[i] = swelling * slopes[i];
    }
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        Mat3 block = outer(turned[j] * (shear - turning), turned[i]) + outer(swelled[i] * lambda, swelled[j]);
        if (bulk > 0) block = block + outer(turned[i] * bulk, turned[j]);
        terms.add_block(element.points[i], element.points[j],
                        plus_diagonal(block, (shear + turning) * dot(slopes[i], slopes[j])));
      }
    }
  }
}

// Plastic flow: the deviatoric strain beyond the yield stress moves into the rest shape, at the same volume.
void CorotatedSolid::finish(DeformableState& state, const Trial& trial) const {
  if (yield_strain_ == kInfinity) return;
  const StrainDamping damping(damping_time_, trial.dt);
  for (std::size_t e = 0; e < elements_.size(); ++e) {
    const Strained strained = strain_of(elements_[e], trial, damping);
    if (strained.elastic_share == 1 || determinant(strained.deformation) < kCrushedVolume) continue;
    const Mat3 stretch = symmetric_part(transposed(strained.rotation) * strained.deformation);
    const Mat3 flow = inverse(stretch) * (stretch - symmetric_part(strained.deviator) * (1 - strained.elastic_share));
    if (!(determinant(flow) > 0)) continue;
    while (state.plastic_forms.size() < elements_.size())
      state.plastic_forms.push_back(elements_[state.plastic_forms.size()].plastic_form);
    const Mat3 form = state.plastic_forms[e] * flow;
    state.plastic_forms[e] = form * (1 / math::cbrt(determinant(form)));
  }
}

}  // namespace kiln
