#include "core/liquid/kick/pressure.h"

#include "core/base/cpu_clones.h"

namespace kiln::liquid {
namespace {

constexpr int kMostPressureIterations = 500;         // a safety limit, which gives a warning
constexpr float kCompliance = 1e-5F;                 // a trace, so that a liquid with no way out has a pressure
constexpr float kTightestPacking = 0.05F;            // sand can be packed so much more densely without being crushed
constexpr float kCrushed = 0.08F, kRebound = 0.15F;  // past the first, even still sand regains the second in a kick

// Flow puts the density wrong, and so it is put right at a multiple of the strain rate, up to a limit for each kick. A
// liquid also heals slowly at rest. All are chosen as a trade between the volume and noise in the pressure.
float healing_of(float strain_rate, float shaking, bool is_granular) {
  return std::min(
      is_granular ? 0.5F * std::max(strain_rate - kCreep * shaking, 0.0F) : 2.5F * strain_rate + 0.05F * shaking,
      0.15F);
}

// A particle that walls press on from all sides, as in a fold of cloth, may have nowhere to go. It then yields like a
// sponge, or its pressure would have no bound. One at rest in a box's corner has 0.4 of its density from walls.
float crampedness_of(const Stencil& stencil, std::size_t i) {
  const std::span<const Contact> contacts = stencil.boundary.contacts_of(i);
  if (contacts.empty()) return 0;
  float walled = 0;
  for (const Contact& contact : contacts) walled += static_cast<float>(contact.density);
  const float lonely = (1 - stencil.exposures[i]) * ramp(stencil.densities[i] - walled, 0.58F, 0.48F);
  return std::max(lonely, contacts.size() < 2 ? 0 : ramp(walled, 0.5F, 0.75F));
}

// It yields only to a change of its pressure, unless that is well above what its neighbours bear out.
float pressure_kept(const Stencil& stencil, const std::vector<float>& pressures, std::size_t i) {
  const float cramped = crampedness_of(stencil, i);
  if (cramped == 0) return 0;
  Float4 weights{};
  for (const NeighbourBlock& block : stencil.links.of(i)) weights += block.weights;
  const float around =
      1.5F * std::abs(stencil.links.weighted_sum(i, pressures.data())) / std::max(lane_sum(weights), 0.5F);
  return cramped * std::clamp(pressures[i], -around, around) / stencil.masses[i];
}

// A drift is straight, so even a flow with no divergence changes the volume, to second order. This divergence undoes
// it.
float straightening_of(const Tensor& gradient) {
  return std::clamp(((gradient * gradient).trace() - gradient.trace() * gradient.trace() / 3) / 2, -0.15F, 0.15F);
}

// The divergence among the particles alone, and the swelling that is wanted. Returns the sum of their compressions.
KILN_HOT double measure_flow(const Stencil& stencil, const float* excesses, std::size_t begin, std::size_t end,
                             PressureProblem& problem, float* divergences) {
  const Float4* flow = problem.flow.data();
  double compression = 0;
  for (std::size_t i = begin; i < end; ++i) {
    OuterSum strain;
    Float4 excess{}, weight{};
    for (const NeighbourBlock& block : stencil.links.of(i)) {
      strain.add(gather(flow, block.others) - flow[i], stencil.offsets(i, block) * block.weights);
      excess += block.weights * gather(excesses, block.others);
      weight += block.weights;
    }
    divergences[i] = stencil.divergence_corrections[i].full().contracted(strain.sum()) / 2;
    const float mean_excess = (excesses[i] + lane_sum(excess)) / (1 + lane_sum(weight));
    const bool is_granular = problem.is_granular[i] != 0;
    problem.swellings[i] = mean_excess * healing_of(stencil.strain_rates[i], problem.shaking, is_granular);
    problem.swellings[i] += is_granular ? kRebound * std::max(mean_excess - kCrushed, 0.0F)
                                        : straightening_of(stencil.velocity_gradients[i]);
    compression += std::max(mean_excess - (is_granular ? kTightestPacking : 0), 0.0F);
  }
  return compression;
}

KILN_HOT double multiply_rows(const NeighbourLists& links, const float* diagonal, const float* values,
                              std::size_t begin, std::size_t end, float* product) {
  double sum = 0;
  for (std::size_t i = begin; i < end; ++i) {
    product[i] = diagonal[i] * values[i] - links.weighted_sum(i, values);
    sum += product[i] * values[i];
  }
  return sum;
}

KILN_HOT void sum_differences(const Stencil& stencil, const NeighbourLists& links, const float* pressures,
                              std::size_t begin, std::size_t end, Float4* sums) {
  for (std::size_t i = begin; i < end; ++i) {
    Vectors4 sum;
    for (const NeighbourBlock& block : links.of(i))
      sum.add(stencil.offsets(i, block), block.weights * (gather(pressures, block.others) - pressures[i]));
    sums[i] = sum.sum() / 2;
  }
}

// How fast the particle leaves the wall.
double parting_of(const Contact& contact, const PressureProblem& problem, std::span<const Twist> changes) {
  return dot(contact.normal,
             to_vec3(problem.flow[contact.particle]) - contact.velocity - Boundary::change_at(contact, changes));
}

}  // namespace

void PressureSolver::prepare(const Stencil& stencil, const PressureProblem& problem) {
  const std::size_t count = stencil.size();
  for (auto* list : {&excesses_, &grounding_, &diagonal_, &residuals_, &descent_, &direction_, &product_})
    list->resize(count);
  const std::vector<float>& masses = stencil.masses;
  const bool is_mixed = std::ranges::any_of(masses, [](float mass) { return mass != 1; });
  if (is_mixed)
    stencil.reweigh(mixed_links_, [&](std::size_t i, std::size_t j) { return 2 / (masses[i] + masses[j]); });
  links_ = is_mixed ? &mixed_links_ : &stencil.links;
  parallel_for(count, kChunk, [&](std::size_t i) {
    Float4 weights{};
    for (const NeighbourBlock& block : links_->of(i)) weights += block.weights;
    const float cramped = crampedness_of(stencil, i);
    grounding_[i] = (stencil.gaps[i][3] + kCompliance + cramped) / masses[i];
    diagonal_[i] = lane_sum(weights) + grounding_[i];
    // Only the inside of a liquid is drawn together where it is thin.
    const float excess = stencil.densities[i] - 1;
    excesses_[i] = excess > 0                    ? excess * (1 - cramped)
                   : problem.is_granular[i] != 0 ? 0
                                                 : excess * ramp(stencil.exposures[i], 0.3F, 0);
  });
  // To the coarse levels, light cloth is as good as air.
  const Boundary& boundary = stencil.boundary;
  for (const Contact* contact : boundary.moving) {
    for (int k = 0; k < 3 && !contact->is_on_body(); ++k) {
      const Mover& mover = boundary.movers[contact->movers[k]];
      grounding_[contact->particle] +=
          static_cast<float>(contact->wet_area * contact->shares[k] * mover.area / mover.mass);
    }
  }
  multigrid_.build(stencil.keys, *links_, grounding_);
}

// A closed cell has no gap. What it has all the same would let a still liquid's pressure leak, so that flux is put back
// from the last gradient.
void PressureSolver::find_divergences(const Stencil& stencil, PressureProblem& problem) {
  const Boundary& boundary = stencil.boundary;
  changes_ = boundary.impulses_on_movers([&](const Contact& contact) {
    return contact.impulse + contact.normal * (contact.layer * parting_of(contact, problem, changes_));
  });
  for (std::size_t m = 0; m < changes_.size(); ++m) {
    const Mover& mover = boundary.movers[m];
    changes_[m] = mover.laden(changes_[m] + mover.lapse + mover.unreacted);
  }
  const double compressions =
      sum_over_chunks(stencil.size(), [&](std::size_t chunk, std::size_t begin, std::size_t end) {
        const double compression = measure_flow(stencil, excesses_.data(), begin, end, problem, residuals_.data());
        for (std::size_t i = begin; i < end; ++i) {
          const float leak = (1 - stencil.exposures[i]) * dot3(stencil.gaps[i], problem.gradients[i]);
          const float kept = pressure_kept(stencil, problem.pressures, i);
          residuals_[i] = problem.swellings[i] - residuals_[i] + leak + kept +
                          (problem.tensions.empty() ? 0 : problem.tensions[i][3]);
        }
        for (const Contact& contact : boundary.contacts[chunk]) {
          const double lifting = dot(contact.normal, to_vec3(problem.gradients[contact.particle]));
          residuals_[contact.particle] -= static_cast<float>(contact.wet_area * parting_of(contact, problem, changes_) +
                                                             (contact.area - contact.wet_area) * lifting);
        }
        return compression;
      });
  problem.compression = compressions / static_cast<double>(stencil.size());
}

std::vector<Twist> PressureSolver::response_of_movers(const Boundary& boundary,
                                                      const std::vector<float>& pressures) const {
  std::vector<Twist> response = boundary.impulses_on_movers(
      [&](const Contact& contact) { return contact.normal * -(contact.wet_area * pressures[contact.particle]); });
  for (std::size_t m = 0; m < response.size(); ++m) response[m] = boundary.movers[m].laden(response[m]);
  return response;
}

// Leaves the matrix times the values in product_, and returns their dot product with that.
double PressureSolver::multiply(const Stencil& stencil, const std::vector<float>& values) {
  const std::vector<Twist> response = response_of_movers(stencil.boundary, values);
  return sum_over_chunks(stencil.size(), [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    double sum = multiply_rows(*links_, diagonal_.data(), values.data(), begin, end, product_.data());
    if (response.empty()) return sum;
    for (const Contact& contact : stencil.boundary.contacts[chunk]) {
      const double yielded = -contact.wet_area * dot(contact.normal, Boundary::change_at(contact, response));
      product_[contact.particle] += static_cast<float>(yielded);
      sum += yielded * values[contact.particle];
    }
    return sum;
  });
}

// Leaves the descent in descent_, and returns its dot product with the residuals: about the error's squared speeds.
double PressureSolver::precondition() {
  const std::vector<float>& corrections = multigrid_.correct(residuals_);
  const std::vector<std::uint32_t>& parents = cells().parents;
  return sum_over_chunks(residuals_.size(), [&](std::size_t /*chunk*/, std::size_t begin, std::size_t end) {
    double sum = 0;
    for (std::size_t i = begin; i < end; ++i) {
      descent_[i] = residuals_[i] / diagonal_[i] + corrections[parents[i]];
      sum += descent_[i] * residuals_[i];
    }
    return sum;
  });
}

// Preconditioned conjugate gradients, from the last kick's pressures.
bool PressureSolver::solve(const Stencil& stencil, PressureProblem& problem) {
  const std::size_t count = stencil.size();
  multiply(stencil, problem.pressures);
  parallel_for(count, 8 * kChunk, [&](std::size_t i) { residuals_[i] -= product_[i]; });
  double error = precondition();
  const double sought =
      std::max(square(problem.reduction) * error, square(problem.fine_enough) * static_cast<double>(count));
  float kept = 0;
  for (int iteration = 0; error > sought; ++iteration) {
    if (iteration == kMostPressureIterations) return false;
    parallel_for(count, 8 * kChunk, [&](std::size_t i) {
      direction_[i] = iteration == 0 ? descent_[i] : descent_[i] + kept * direction_[i];
    });
    const double curvature = multiply(stencil, direction_), last_error = error;
    if (!(curvature > 0)) break;
    const auto step = static_cast<float>(error / curvature);
    parallel_for(count, 8 * kChunk, [&](std::size_t i) {
      problem.pressures[i] += step * direction_[i];
      residuals_[i] -= step * product_[i];
    });
    error = precondition();
    kept = static_cast<float>(error / last_error);
  }
  return true;
}

// The gradient is a fit to the change of the flow through each face. That of a wall is whatever stops the flow there.
void PressureSolver::accelerate(const Stencil& stencil, PressureProblem& problem) const {
  parallel_chunks(stencil.size(), kChunk, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    sum_differences(stencil, *links_, problem.pressures.data(), begin, end, problem.gradients.data());
    for (const Contact& contact : stencil.boundary.contacts[chunk]) {
      problem.gradients[contact.particle] +=
          to_float4(contact.normal * (contact.moment() * parting_of(contact, problem, changes_)));
    }
    for (std::size_t i = begin; i < end; ++i) {
      Float4 sum =
          problem.gradients[i] - stencil.gaps[i] * (stencil.exposures[i] * problem.pressures[i] / stencil.masses[i]);
      if (!problem.tensions.empty()) sum += problem.tensions[i];
      problem.gradients[i] = stencil.gradient_corrections[i].full() * sum;
      problem.flow[i] -= problem.gradients[i];
    }
  });
}

bool PressureSolver::project(Stencil& stencil, PressureProblem& problem) {
  Boundary& boundary = stencil.boundary;
  problem.swellings.resize(stencil.size());
  changes_.assign(boundary.movers.size(), {});
  prepare(stencil, problem);
  find_divergences(stencil, problem);
  const bool converged = solve(stencil, problem);
  parallel_for(stencil.size(), 16 * kChunk, [&](std::size_t i) {
    if (problem.is_granular[i] != 0) problem.pressures[i] = std::max(problem.pressures[i], 0.0F);
  });

  const std::vector<Twist> response = response_of_movers(boundary, problem.pressures);
  for (std::size_t m = 0; m < changes_.size(); ++m) boundary.movers[m].change = changes_[m] = changes_[m] + response[m];
  for (Contact* contact : boundary.moving) {
    contact->impulse += contact->normal * (contact->layer * parting_of(*contact, problem, changes_) -
                                           contact->wet_area * problem.pressures[contact->particle]);
  }
  accelerate(stencil, problem);
  return converged;
}

}  // namespace kiln::liquid
