#include "core/liquid/kick/viscosity.h"

#include "core/base/cpu_clones.h"

namespace kiln::liquid {
namespace {

// A link's drag is the kernel's slope times its length. The usual slope over length favours the nearest neighbours, and
// leaves a cubic lattice 29% too thin in shear. The factor is 30 over the integral of r^3 times the slope.
constexpr float kLinkFactor = 30 / 4.5F;
constexpr double kFastestDecay = 15;     // of any motion, for a unit of kinematic viscosity
constexpr double kSkinFriction = 0.008;  // of a turbulent boundary layer, which is far thinner than a particle
constexpr double kDropFriction = 0.1;    // more, for a lone drop that slides on a wall; chosen by eye
// Smagorinsky's constant, for a length of one spacing. Its limit keeps the eddy viscosity explicit.
constexpr float kSmagorinsky = 0.35F, kMostEddies = 0.03F;
constexpr double kViscousTolerance = 1e-3;    // of the first residual; chosen as a trade against iterations
constexpr int kMostViscousIterations = 1000;  // a safety limit, which gives a warning

struct Greatest {
  double value = 0;

  void operator+=(const Greatest& other) { value = std::max(value, other.value); }
};

KILN_HOT void find_link_drags(const Stencil& stencil, const float* between, const Float4* velocities, std::size_t begin,
                              std::size_t end, Float4* drags) {
  for (std::size_t i = begin; i < end; ++i) {
    Vectors4 sum;
    for (const NeighbourBlock& block : stencil.links.of(i)) {
      const Vectors4 toward = stencil.offsets(i, block);
      const Float4 parting = toward.dot(gather(velocities, block.others) - velocities[i]);
      sum.add(toward, parting * block.weights * (gather(between, block.others) + between[i]));
    }
    drags[i] = sum.sum() / stencil.masses[i];
  }
}

}  // namespace

void ViscositySolver::Flow::combine(double keep, const Flow& other, double factor) {
  const auto a = static_cast<float>(keep), b = static_cast<float>(factor);
  parallel_for(particles.size(), 8 * kChunk,
               [&](std::size_t i) { particles[i] = particles[i] * a + other.particles[i] * b; });
  for (std::size_t m = 0; m < movers.size(); ++m) movers[m] = movers[m] * keep + other.movers[m] * factor;
}

double ViscositySolver::Flow::mass_product(const Stencil& stencil, const Flow& other) const {
  double sum = sum_over_chunks(stencil.size(), [&](std::size_t /*chunk*/, std::size_t begin, std::size_t end) {
    Float4 own{};
    for (std::size_t i = begin; i < end; ++i) own += particles[i] * other.particles[i] * stencil.masses[i];
    return double{lane_sum(own)};
  });
  for (std::size_t m = 0; m < movers.size(); ++m) {
    const Mover& mover = stencil.boundary.movers[m];
    if (mover.mass < kInfinity)
      sum += dot(movers[m], {other.movers[m].linear * mover.mass, mover.inertia * other.movers[m].angular});
  }
  return sum;
}

// Returns whether an explicit step would come near overshooting.
bool ViscositySolver::prepare(const Stencil& stencil, const std::vector<float>& viscosities) {
  const Boundary& boundary = stencil.boundary;
  between_.resize(stencil.size());
  wall_drags_.resize(boundary.contacts.size());
  const Greatest thickest = sum_over_chunks(stencil.size(), [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    float most = 0;
    for (std::size_t i = begin; i < end; ++i) {
      const float eddies =
          std::min(kSmagorinsky * kSmagorinsky * stencil.strain_rates[i], kMostEddies) * stencil.masses[i];
      const float viscosity = viscosities[i] < 0 ? 0 : viscosities[i] + eddies;
      between_[i] = viscosity * (kLinkFactor / 4);
      most = std::max(most, viscosity / stencil.masses[i]);
    }
    wall_drags_[chunk].clear();
    for (const Contact& contact : boundary.contacts[chunk]) {
      // A thick liquid clings to a wall from up to a spacing off, since nothing else would draw it back there.
      const std::uint32_t i = contact.particle;
      const double speed = length(reject(to_vec3(flow_.particles[i]) - contact.velocity, contact.normal));
      const double turbulent = (kSkinFriction + kDropFriction * ramp(stencil.densities[i], 0.7F, 0.5F)) / 2 * speed *
                               std::min(contact.area, 2.0) * stencil.masses[i];
      const double cling = contact.share * std::clamp(4 * (1 - contact.distance), 0.0, 1.0);
      const double viscous = viscosities[i] * cling / std::max(contact.distance, 0.25);
      wall_drags_[chunk].push_back(viscosities[i] < 0 ? 0 : std::max(viscous, turbulent));
    }
    return Greatest{most};
  });
  double decay = kFastestDecay * thickest.value;
  std::vector<double> of_movers(boundary.movers.size());
  for (const Contact* contact : boundary.moving) {
    const std::size_t chunk = contact->particle / kChunk;
    const double drag = wall_drags_[chunk][contact - boundary.contacts[chunk].data()];
    for (int k = 0; k < 3 && contact->movers[k] != kNone; ++k) {
      const auto& [linear, coupling, turning] = boundary.movers[contact->movers[k]].bare;
      double& own = of_movers[contact->movers[k]];
      own += drag * contact->shares[k] *
             (linear.x.x + length_squared(contact->arm) * (turning.x.x + turning.y.y + turning.z.z));
      decay = std::max(decay, own);
    }
  }
  return decay > 0.5;
}

Vec3 ViscositySolver::impulse_on_wall(const Stencil& stencil, const Contact& contact, const Flow& flow,
                                      bool with_walls_own) const {
  const std::size_t chunk = contact.particle / kChunk;
  const Vec3 wall = Boundary::change_at(contact, flow.movers) + (with_walls_own ? contact.velocity : Vec3{});
  return (to_vec3(flow.particles[contact.particle]) - wall) *
         wall_drags_[chunk][&contact - stencil.boundary.contacts[chunk].data()];
}

void ViscositySolver::find_drag(const Stencil& stencil, const Flow& flow, bool with_walls_own) {
  const Boundary& boundary = stencil.boundary;
  const auto impulse = [&](const Contact& contact) { return impulse_on_wall(stencil, contact, flow, with_walls_own); };
  drag_.particles.resize(stencil.size());
  parallel_chunks(stencil.size(), kChunk, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    find_link_drags(stencil, between_.data(), flow.particles.data(), begin, end, drag_.particles.data());
    for (const Contact& contact : boundary.contacts[chunk])
      drag_.particles[contact.particle] -= to_float4(impulse(contact)) / stencil.masses[contact.particle];
  });
  drag_.movers = boundary.impulses_on_movers(impulse);
  for (std::size_t m = 0; m < drag_.movers.size(); ++m) drag_.movers[m] = boundary.movers[m].bare(drag_.movers[m]);
}

// Backward Euler, by conjugate gradients. The drag is symmetric in the product that is weighted by mass.
bool ViscositySolver::solve_implicitly(const Stencil& stencil) {
  residual_ = direction_ = drag_;
  double error = residual_.mass_product(stencil, residual_);
  const double sought = square(kViscousTolerance) * error;
  for (int iteration = 0; error > sought; ++iteration) {
    if (iteration == kMostViscousIterations) return false;
    find_drag(stencil, direction_, false);
    drag_.combine(-1, direction_, 1);
    const double curvature = direction_.mass_product(stencil, drag_), last_error = error;
    if (!(curvature > 0)) break;
    flow_.combine(1, direction_, error / curvature);
    residual_.combine(1, drag_, -error / curvature);
    error = residual_.mass_product(stencil, residual_);
    direction_.combine(error / last_error, residual_, 1);
  }
  return true;
}

bool ViscositySolver::apply(Stencil& stencil, const std::vector<float>& viscosities, std::vector<Float4>& velocities) {
  flow_.particles.swap(velocities);
  flow_.movers.assign(stencil.boundary.movers.size(), {});
  const bool is_stiff = prepare(stencil, viscosities);
  find_drag(stencil, flow_, true);
  const bool converged = !is_stiff || solve_implicitly(stencil);
  for (Contact* contact : stencil.boundary.moving) contact->impulse += impulse_on_wall(stencil, *contact, flow_, true);
  if (!is_stiff) flow_.combine(1, drag_, 1);
  flow_.particles.swap(velocities);
  return converged;
}

}  // namespace kiln::liquid
