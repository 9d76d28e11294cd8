#include "core/liquid/kick/friction.h"

#include "core/base/cpu_clones.h"

namespace kiln::liquid {
namespace {

// The steps are chosen as about the longest that converge.
constexpr float kStressStep = 0.45F;
constexpr double kTractionStep = 0.4;

// Sand is loose below this density, once that is made up for a free surface. It then closes so much of the gap in a
// kick.
constexpr float kLoose = 0.92F, kClosing = 0.3F;

// Grains at rest interlock, which matters where there is little pressure, and is why a heap stands steeper than a
// collapse runs out. They get up to twice their pressure more, and at most this part of a layer's weight times their
// friction. It is lost as they shear faster than they can fall. These are fitted to poured heaps, a collapsing column
// and a hopper together.
constexpr float kInterlockingGain = 2, kInterlockingLayers = 0.85F;
float share_locked(float strain_rate, float shaking) { return ramp(strain_rate / (shaking + 1e-20F), 0.8F, 0.2F); }

Symmetric scaled(const Symmetric& stress, double factor) {
  return to_symmetric(stress.full() * static_cast<float>(factor));
}

}  // namespace

void FrictionSolver::add_grain(Batch& batch, std::uint32_t i, Stencil& stencil, const Particle& particle,
                               const Stencil::Setting& setting, const PressureProblem& problem) {
  const LiquidScene& scene = *setting.scene.liquids;
  const LiquidDescription& sand = scene.liquids[particle.liquid];
  const std::size_t first = batch.faces.size();
  OuterSum moment;
  for (const NeighbourBlock& block : stencil.links.of(i)) {
    Float4 weights = block.weights / 2;
    for (int lane = 0; lane < 4; ++lane) weights[lane] *= problem.is_granular[block.others[lane]];
    const Vectors4 toward = stencil.offsets(i, block);
    moment.add(toward, batch.faces.emplace_back(Faces{block.others, toward * weights}).halves);
  }
  batch.face_ends.push_back(batch.faces.size());
  const Tensor correction = damped_inverse(moment.sum(), 0.01F);
  Vectors4 area;
  OuterSum squares;
  for (const Faces& faces : std::span(batch.faces).subspan(first)) {
    area.add(faces.halves, Float4{} + 1);
    squares.add(faces.halves, faces.halves);
  }
  const float stiffness = (correction * correction).contracted(squares.sum() + outer_product(area.sum(), area.sum()));
  const float packing = stencil.densities[i] + 0.16F * length3(stencil.gaps[i]);

  Grain& grain = batch.grains.emplace_back(Grain{.particle = i});
  grain.step = kStressStep * stencil.masses[i] / (stiffness + 0.1F);
  // The sine of the angle makes the yield surface that of Mohr and Coulomb in plane strain.
  grain.friction = static_cast<float>(sand.friction / std::sqrt(1 + square(sand.friction)));
  grain.cohesion = static_cast<float>(sand.cohesion / scene.liquids[0].density * setting.units.pressure());
  const auto weight =
      static_cast<float>(length(setting.scene.gravity) * setting.units.acceleration()) * stencil.masses[i];
  grain.interlocking =
      kInterlockingLayers * grain.friction * weight * share_locked(stencil.strain_rates[i], problem.shaking);
  grain.room = kClosing * std::max(kLoose - packing, 0.0F);
  grain.correction = to_symmetric(correction);
  grain.stress = grain.stress_ahead = scaled(particle.stress, setting.units.pressure());
  loads_[i] = grain.stress.full() * correction;

  // The two nearest walls keep their slots, whichever is nearer.
  const std::span<Contact> contacts = stencil.boundary.contacts_of(i);
  const bool swapped = contacts.size() > 1 && std::pair(contacts[1].solid, contacts[1].piece) <
                                                  std::pair(contacts[0].solid, contacts[0].piece);
  for (std::uint32_t k = 0; k < contacts.size(); ++k) {
    Contact& contact = contacts[k];
    Grip& grip = batch.grips.emplace_back(Grip{&contact, k < 2 && swapped ? 1 - k : k});
    double yielding = 0;
    for (int corner = 0; corner < 3 && contact.movers[corner] != kNone; ++corner) {
      const Mover& mover = stencil.boundary.movers[contact.movers[corner]];
      const auto& [linear, coupling, turning] = mover.bare;
      yielding += contact.shares[corner] * mover.contacts * (contact.is_on_body() ? 2 : 1.0 / 3) *
                  (linear.x.x + length_squared(contact.arm) * (turning.x.x + turning.y.y + turning.z.z) / 3);
    }
    grip.step = 1 / (std::max(1.0, 0.75 * static_cast<double>(contacts.size())) / (kTractionStep * stencil.masses[i]) +
                     yielding);
    grip.friction = std::min(setting.solids[contact.solid].friction, sand.friction);
    if (grip.slot < particle.tractions.size())
      grip.first = particle.tractions[grip.slot].vec3() * (setting.units.acceleration() * stencil.masses[i]);
    grip.traction = grip.traction_ahead = grip.first;
    contact.impulse -= grip.first;
  }
}

// Replaces the forces that the flow has.
KILN_HOT void FrictionSolver::apply_stresses(Batch& batch, const Stencil& stencil, bool ahead,
                                             std::vector<Float4>& flow) const {
  const Faces* faces = batch.faces.data();
  auto grip = batch.grips.begin();
  for (std::size_t g = 0; g < batch.grains.size(); ++g) {
    Grain& grain = batch.grains[g];
    Float4 sum{};
    Vectors4 area;
    for (; faces != batch.faces.data() + batch.face_ends[g]; ++faces) {
      const auto& [x, y, z] = faces->halves;
      area = {area.x + x, area.y + y, area.z + z};
#pragma GCC unroll 4
      for (int lane = 0; lane < 4; ++lane) {
        const Tensor& other = loads_[faces->others[lane]];
        sum += other.x * x[lane] + other.y * y[lane] + other.z * z[lane];
      }
    }
    sum += loads_[grain.particle] * area.sum();
    for (; grip != batch.grips.end() && grip->contact->particle == grain.particle; ++grip)
      sum += to_float4(ahead ? grip->traction_ahead : grip->traction);
    const Float4 force = sum / stencil.masses[grain.particle];
    flow[grain.particle] += force - std::exchange(grain.force, force);
  }
}

KILN_HOT void FrictionSolver::relax_stresses(Batch& batch, const PressureProblem& problem, float momentum,
                                             bool is_last) {
  const Faces* faces = batch.faces.data();
  for (std::size_t g = 0; g < batch.grains.size(); ++g) {
    Grain& grain = batch.grains[g];
    const std::uint32_t i = grain.particle;
    OuterSum strain;
    for (; faces != batch.faces.data() + batch.face_ends[g]; ++faces)
      strain.add(gather(problem.flow.data(), faces->others) - problem.flow[i], faces->halves);
    const Tensor correction = grain.correction.full();
    const Tensor rate =
        (strain.sum() * correction).symmetric_part() + isotropic((grain.room - problem.swellings[i]) / 3);
    const Tensor trial = grain.stress_ahead.full() + rate * grain.step;
    const Tensor shear = trial - isotropic(trial.trace() / 3);
    const float pressure = std::max(problem.pressures[i] - trial.trace() / 3, -grain.cohesion / grain.friction);
    const float locking = std::clamp(kInterlockingGain * pressure, 0.0F, grain.interlocking);
    const float strength = std::max(grain.friction * (pressure + locking) + grain.cohesion, 0.0F);
    const float size = std::sqrt(shear.contracted(shear) / 2);
    const Tensor stress = shear * (size > strength ? strength / size : 1) + isotropic(problem.pressures[i] - pressure);
    const Tensor ahead = stress + (stress - grain.stress.full()) * momentum;
    grain.stress = to_symmetric(stress);
    grain.stress_ahead = to_symmetric(ahead);
    loads_[i] = (is_last ? stress : ahead) * correction;
  }
}

// A grain may close `reach` times its distance from where it would rest.
void FrictionSolver::relax_grips(Batch& batch, const PressureProblem& problem, std::span<const Twist> changes,
                                 double reach, double momentum) {
  for (Grip& grip : batch.grips) {
    const Contact& contact = *grip.contact;
    const Vec3 slip =
        to_vec3(problem.flow[contact.particle]) - contact.velocity - Boundary::change_at(contact, changes);
    const Vec3 trial = grip.traction_ahead - slip * grip.step, along = reject(trial, contact.normal);
    const double falling_off =
        std::max(contact.distance, 0.0) * dot(contact.normal, to_vec3(problem.gradients[contact.particle]));
    const double pressed = contact.wet_area * std::max(problem.pressures[contact.particle] - falling_off, 0.0);
    // The traction may take back the pressure's push, but cannot pull.
    const double pushing = dot(trial, contact.normal),
                 slack = grip.step * reach * std::max(contact.distance - 0.5, 0.0);
    const double across = pushing < 0 ? std::max(pushing, -pressed) : std::max(pushing - slack, 0.0);
    const double most = grip.friction * (across + pressed), size = length(along);
    const Vec3 traction = along * (size > most ? most / size : 1) + contact.normal * across;
    grip.traction_ahead = traction + (traction - grip.traction) * momentum;
    grip.traction = traction;
  }
}

std::vector<Twist> FrictionSolver::changes_of(const Boundary& boundary, bool ahead) const {
  std::vector<Twist> changes = boundary.changes();
  for (std::size_t chunk = 0; chunk < batches_.size() && !changes.empty(); ++chunk) {
    for (const Grip& grip : batches_[chunk].grips) {
      const Contact& contact = *grip.contact;
      const Twist impulse = impulse_at(contact.arm, grip.first - (ahead ? grip.traction_ahead : grip.traction));
      for (int k = 0; k < 3 && contact.movers[k] != kNone; ++k) {
        const std::uint32_t m = contact.movers[k];
        changes[m] = changes[m] + boundary.movers[m].bare(impulse * contact.shares[k]);
      }
    }
  }
  return changes;
}

void FrictionSolver::begin(Stencil& stencil, const Particles& particles, const Stencil::Setting& setting,
                           PressureProblem& problem) {
  batches_.resize(chunk_count(stencil.size(), kChunk));
  loads_.resize(stencil.size());
  parallel_chunks(stencil.size(), kChunk, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    Batch& batch = batches_[chunk];
    [](auto&... lists) { (lists.clear(), ...); }(batch.grains, batch.faces, batch.face_ends, batch.grips);
    for (auto i = static_cast<std::uint32_t>(begin); i < end; ++i) {
      loads_[i] = {};
      if (problem.is_granular[i] != 0) add_grain(batch, i, stencil, particles[i], setting, problem);
    }
  });
  parallel_tasks(batches_.size(),
                 [&](std::size_t chunk) { apply_stresses(batches_[chunk], stencil, false, problem.flow); });
}

void FrictionSolver::finish(Stencil& stencil, int iterations, const KickUnits& units, PressureProblem& problem,
                            Particles& particles) {
  Boundary& boundary = stencil.boundary;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    const float momentum = static_cast<float>(iteration) / static_cast<float>(iteration + 3);
    const bool is_last = iteration + 1 == iterations;
    const std::vector<Twist> changes = changes_of(boundary, true);
    parallel_tasks(batches_.size(), [&](std::size_t chunk) {
      relax_stresses(batches_[chunk], problem, momentum, is_last);
      relax_grips(batches_[chunk], problem, changes, units.span / units.interval, momentum);
    });
    parallel_tasks(batches_.size(),
                   [&](std::size_t chunk) { apply_stresses(batches_[chunk], stencil, !is_last, problem.flow); });
  }
  const std::vector<Twist> changes = changes_of(boundary, false);
  for (std::size_t m = 0; m < changes.size(); ++m) boundary.movers[m].change = changes[m];
  parallel_tasks(batches_.size(), [&](std::size_t chunk) {
    for (const Grain& grain : batches_[chunk].grains) {
      particles[grain.particle].stress = scaled(grain.stress, 1 / units.pressure());
      particles[grain.particle].tractions = {};
    }
    for (const Grip& grip : batches_[chunk].grips) {
      const std::uint32_t i = grip.contact->particle;
      grip.contact->impulse += grip.first - grip.traction;
      if (grip.slot < particles[i].tractions.size())
        particles[i].tractions[grip.slot] = to_float3(grip.traction / (units.acceleration() * stencil.masses[i]));
    }
  });
}

}  // namespace kiln::liquid
